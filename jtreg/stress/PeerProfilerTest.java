/*
 * @test
 * @summary async-profiler runs too, loaded before us or after us, and each gets its profile
 * @key stress peer
 * @library /lib
 * @build hotseam.* Stress Chore Neighbours FlightRecorderTest
 * @run main PeerProfilerTest
 */

import hotseam.Check;
import hotseam.Launch;
import java.io.File;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;

public class PeerProfilerTest {
  private static final String PEER = System.getenv().getOrDefault("HOTSEAM_PEER", "");

  public static void main(String[] args) throws Exception {
    Check.that(new File(PEER).isFile(), "HOTSEAM_PEER names no file: " + PEER);
    long answer = Chore.answer();
    try (Stress stress = new Stress(PeerProfilerTest.class)) {
      peer(stress, "peer-first", Neighbours.withFirstFlag(launch(), peerFlag("peer-first")), answer);
      peer(stress, "peer-second", launch().flags(peerFlag("peer-second")), answer);
    }
  }

  private static Launch launch() {
    return new Launch(FlightRecorderTest.Subject.class);
  }

  /** It hooks what we hook too: malloc, pthread_create, Unsafe.park and SIGSEGV. */
  private static String peerFlag(String name) {
    return "-agentpath:" + PEER + "=start,event=cpu,interval=1ms,wall=20ms,lock,nativemem=64k,file=" + name + ".jfr";
  }

  private static void peer(Stress stress, String name, Launch launch, long answer) throws Exception {
    stress.run(name, launch, answer, Chore.FRAME);
    String its = new String(Files.readAllBytes(Paths.get(name + ".jfr")), StandardCharsets.ISO_8859_1);
    Check.that(its.contains("workUnderLock"), name + ": async-profiler did not see the subject");
  }
}
