/*
 * @test
 * @summary Any window of a sleeping thread's wall-clock time holds its length, also in JFR and across a loop's files
 * @library /lib
 * @build hotseam.*
 * @run main/native WallWindowTest
 */

import hotseam.Check;
import hotseam.Launch;
import hotseam.Profile;
import java.io.File;
import java.nio.file.Paths;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;

public class WallWindowTest {
  private static final long INTERVAL_MILLIS = 20;
  private static final long WINDOW_MILLIS = 310;

  public static void main(String[] args) throws Exception {
    long launched = System.nanoTime();
    new Launch(Subject.class).options("event=wall,interval=20ms,loop=1s,file=part-%n.hsr").run();
    List<String> command = new ArrayList<>(Arrays.asList(Launch.CLI, "convert", "-f", "all.hsr"));
    command.addAll(Arrays.asList(new File(".").list((folder, name) -> name.matches("part-\\d+\\.hsr"))));
    Check.that(command.size() >= 4 + 3, "the loop wrote too few files: " + command);
    Launch.tool(command.toArray(new String[0]));
    Launch.tool(Launch.CLI, "convert", "all.hsr", "-f", "all.jfr");

    long idle = Profile.convert("all.hsr", "--total").thread("VM Thread").count();
    long lifetime = System.nanoTime() - launched;
    Check.that(idle > 2_000_000_000L && idle < lifetime, "the VM thread has " + idle + " ns in " + lifetime);

    Instant start = null;
    List<RecordedEvent> asleep = new ArrayList<>();
    for (RecordedEvent event : RecordingFile.readAllEvents(Paths.get("all.jfr"))) {
      String type = event.getEventType().getName();
      if (type.equals("jdk.ActiveRecording")) start = event.getStartTime();
      if (type.equals("hotseam.WallClockSample") && event.getThread().getJavaName().equals("sleeper")) {
        asleep.add(event);
      }
    }
    long born = Duration.between(start, asleep.stream().map(RecordedEvent::getStartTime).min(Instant::compareTo).get())
        .toMillis();
    try (Check check = new Check(WallWindowTest.class)) {
      for (long from = born + 7; from < born + 1500; from += WINDOW_MILLIS) {
        Profile window =
            Profile.convert("all.hsr", "--total", "--from", from + "ms", "--to", from + WINDOW_MILLIS + "ms");
        near(check, "collapsed from " + from, window.thread("sleeper").count());
        Instant first = start.plusMillis(from);
        Instant end = first.plusMillis(WINDOW_MILLIS);
        near(check, "JFR from " + from, asleep.stream()
            .filter(event -> !event.getStartTime().isBefore(first) && event.getStartTime().isBefore(end))
            .mapToLong(event -> event.getLong("weight")).sum());
      }
    }
  }

  private static void near(Check check, String what, long nanos) {
    check.figure(Math.abs(nanos / 1e6 - WINDOW_MILLIS) <= INTERVAL_MILLIS, "", "%s ms: %d ms for %d ms (target %d ms)",
        what, nanos / 1_000_000, WINDOW_MILLIS, INTERVAL_MILLIS);
  }

  public static class Subject {
    public static void main(String[] args) throws Exception {
      new Thread(() -> {
        try {
          Thread.sleep(2400);
        } catch (InterruptedException e) {
          throw new IllegalStateException(e);
        }
      }, "sleeper").start();
    }
  }
}
