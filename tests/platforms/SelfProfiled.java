import hotseam.api.Profiler;

/** Subject, which starts the profiler by itself, and has one of its methods traced. */
public final class SelfProfiled {
  private SelfProfiled() {}

  public static void main(String[] args) {
    Profiler.start("trace=Subject.main,file=self.txt");
    Subject.main(args);
    Profiler.stop();
  }
}
