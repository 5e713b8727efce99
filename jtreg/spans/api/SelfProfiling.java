import hotseam.Work;
import hotseam.api.Profiler;
import hotseam.api.Span;
import java.io.File;

/** Profiles itself, twice, and prints what each command answers or throws. */
public final class SelfProfiling {
  private SelfProfiling() {}

  public static void main(String[] args) {
    Span.begin("before").close();
    say(Profiler::stop);
    say(() -> Profiler.start("evnt=cpu"));
    for (String name : new String[] {"first", "second"}) {
      Profiler.start("event=cpu,interval=1ms,threads,file=" + name + ".collapsed");
      say(() -> Profiler.start("event=cpu"));
      try (Span span = Span.begin(name)) {
        for (int i = 0; i < 1000; i++) Work.compute();
      }
      Profiler.dump("file=" + name + ".txt");
      Profiler.stop();
      System.out.println(name + " written: " + new File(name + ".collapsed").isFile());
    }
    System.out.println(Profiler.status());
  }

  private static void say(Runnable command) {
    try {
      command.run();
    } catch (IllegalArgumentException | IllegalStateException e) {
      System.out.println(e);
    }
  }
}
