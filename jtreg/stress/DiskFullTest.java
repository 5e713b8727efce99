/*
 * @test
 * @summary On a full disk the recording goes on elsewhere, and an output that does not fit replaces nothing
 * @key stress mounts
 * @library /lib
 * @build hotseam.* Stress
 * @run main DiskFullTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Work;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.TreeSet;

public class DiskFullTest {
  private static final String CAUSE = "No space left on device";
  private static final String EARLIER = "an earlier profile\n";
  private static final int STEPS = Stress.scaled(1000);
  private static final String BEFORE = "DiskFullTest$Subject.beforeFull";

  /** The disk exists only in the subject's mount namespace, so what is on it in the end is copied to "kept". */
  private static final String ON_SMALL_DISK = "mount -t tmpfs -o size=16m disk disk && cp -a seed/. disk && \"$@\"; "
      + "status=$?; rm -f disk/filler; cp -a disk kept; exit $status";

  public static void main(String[] args) throws Exception {
    for (int i = 0; i < 2 * STEPS; i++) Work.compute();
    long answer = Work.sink;
    try (Stress stress = new Stress(DiskFullTest.class)) {
      fillUnderRecording(stress, answer);
      for (String ending : new String[] {"collapsed", "jfr", "html"}) fillUnderOutput(stress, ending, answer);
    }
  }

  private static void fillUnderRecording(Stress stress, long answer) throws Exception {
    prepare("out.collapsed");
    try (Child child = start("out.collapsed", "disk/out.hsr")) {
      child.await("the report", () -> !child.errLines(CAUSE).isEmpty());
      checkEnd(child, "out.collapsed", answer);
      Check.that(child.errLines(CAUSE).size() == 1, "not reported exactly once: " + child.err());
      Check.that(new File("kept").list().length == 1, "the recording still takes room on the full disk");
      Profile whole = Profile.read(child.err().replaceFirst("(?s).*the profile to '([^']*)'.*", "$1"));
      Stress.checkFrames(whole, BEFORE, "DiskFullTest$Subject.afterFull");
      long nanos = whole.count() * Stress.INTERVAL_NANOS;
      stress.checkCpuTimeBetween("recording", nanos, child.value("cpu"), Long.MAX_VALUE);
    }
  }

  private static void fillUnderOutput(Stress stress, String ending, long answer) throws Exception {
    String output = "out." + ending;
    String recording = ending + ".hsr";
    prepare(output);
    Files.createSymbolicLink(Paths.get("seed/out.hsr"), Paths.get(recording).toAbsolutePath());
    Child child = start(output);
    checkEnd(child, output, answer);
    Check.contains(child.err(), output + "': " + CAUSE, "hotseam convert");
    Check.that(child.errLines("hotseam: wrote").isEmpty(), "success is claimed: " + child.err());
    TreeSet<String> files = new TreeSet<>(Arrays.asList(new File("kept").list()));
    Check.that(files.equals(new TreeSet<>(Arrays.asList(output, "out.hsr"))), "the disk holds " + files);
    Profile profile = Profile.convert(recording);
    Stress.checkFrames(profile, BEFORE, "DiskFullTest$Subject.afterFull");
    stress.checkCpuTime(ending, profile.count() * Stress.INTERVAL_NANOS, child.value("cpu"));
    Stress.checkReported(recording, child, profile);
  }

  private static void prepare(String output) throws Exception {
    Launch.tool("sh", "-c", "rm -rf seed kept; mkdir -p seed disk");
    Files.write(Paths.get("seed", output), EARLIER.getBytes());
  }

  private static Child start(String output, String... args) throws Exception {
    // Root keeps its right to perf_event only outside a user namespace.
    String namespaces = Launch.tool("id", "-u").out().equals("0\n") ? "-m" : "-rm";
    return new Launch(Subject.class, args).under("env", "TMPDIR=.")
        .under("unshare", namespaces, "sh", "-c", ON_SMALL_DISK, "sh")
        .options(Stress.EVENTS + ",interval=" + Stress.INTERVAL_NANOS + ",threads,file=disk/" + output).start();
  }

  private static void checkEnd(Child child, String output, long answer) throws Exception {
    Stress.awaitEnd(child, 0);
    Stress.checkAnswer(child, answer);
    Check.that(new String(Files.readAllBytes(Paths.get("kept", output))).equals(EARLIER), output + " was damaged");
  }

  /** Given the path of its recording, it fills the disk only once its first work is there, and awaits end of input. */
  public static class Subject {
    public static void main(String[] args) throws Exception {
      beforeFull();
      if (args.length > 0) awaitChunk(new File(args[0]));
      fillDisk();
      afterFull();
      long answer = Work.sink;
      Thread worker = new Thread(() -> {
        while (true) Work.compute();
      });
      worker.setDaemon(true);
      if (args.length > 0) worker.start();
      while (System.in.read() >= 0) continue;
      fillDisk();  // the agent gives back the room of a chunk that did not fit
      Stress.report(answer);
    }

    static void beforeFull() {
      for (int i = 0; i < STEPS; i++) Work.compute();
    }

    static void afterFull() {
      for (int i = 0; i < STEPS; i++) Work.compute();
    }

    /** The first growth may be of a chunk that was made earlier. */
    static void awaitChunk(File recording) throws InterruptedException {
      for (int chunks = 0; chunks < 2; chunks++) {
        long size = recording.length();
        while (recording.length() == size) Thread.sleep(20);
        Thread.sleep(100);
      }
    }

    static void fillDisk() {
      try (OutputStream filler = new FileOutputStream("disk/filler", true)) {
        for (byte[] block = new byte[65536]; ; ) filler.write(block);
      } catch (IOException e) {
        Check.contains(e.getMessage(), CAUSE);
      }
    }
  }
}
