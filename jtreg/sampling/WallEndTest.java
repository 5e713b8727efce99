/*
 * @test
 * @summary Threads that run in the last round of wall-clock samples have their stacks
 * @library /lib
 * @build hotseam.*
 * @run main/native WallEndTest
 */

import hotseam.Check;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Work;

public class WallEndTest {
  public static void main(String[] args) throws Exception {
    new Launch(Subject.class).options("event=wall,interval=1ms,file=end.hsr").run();
    Profile spinning = Profile.convert("end.hsr").thread("spinning");
    Check.that(spinning.count() > 0, "the threads were never seen");
    Profile lost = spinning.where(stack -> !stack.isSampled());
    Check.that(lost.count() == 0, "running time has no stack: " + lost.heaviest());
  }

  public static class Subject {
    public static void main(String[] args) throws Exception {
      // With more threads than cores, some are always waiting for a core, and so for their signal.
      for (int i = 0; i < Runtime.getRuntime().availableProcessors() + 2; i++) {
        Thread thread = new Thread(() -> {
          while (true) Work.compute();
        }, "spinning");
        thread.setDaemon(true);
        thread.start();
      }
      Thread.sleep(300);
    }
  }
}
