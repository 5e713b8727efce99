import hotseam.Work;
import hotseam.api.Span;
import java.lang.management.ManagementFactory;

/** Uses spans in every wrong way, which must throw nothing, and then a million times in the right one. */
public final class Limits {
  private static final int SPANS = 1_000_000;

  private Limits() {}

  public static void main(String[] args) throws Exception {
    try (Span span = Span.begin(null).label(null, null).label("", "")) {
      span.wrap((Runnable) null);
    }
    try (Span span = Span.begin("text").label("long", new String(new char[5000]).replace('\0', 'x'))) {
      span.label("odd", "</script>;\n\u00e9\ud83d\ude00").label("gone", "soon").label("gone", null);
      for (int i = 0; i < 1500; i++) Work.compute();
      for (int i = 0; i < 100; i++) span.label("key" + i, "value");
    }
    try (Span outer = Span.begin("outer")) {
      for (int i = 0; i < 40; i++) Span.begin("never closed");
    }
    Thread other = new Thread(Span.begin("moved")::close);
    other.start();
    other.join();

    String[] values = new String[SPANS];
    for (int i = 0; i < SPANS; i++) values[i] = "id-" + i;
    Span.begin("many").label("id", "first").close();
    com.sun.management.ThreadMXBean threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getThreadAllocatedBytes(Thread.currentThread().getId());
    for (String value : values) Span.begin("many").label("id", value).close();
    System.out.println("allocated=" + (threads.getThreadAllocatedBytes(Thread.currentThread().getId()) - before));

    for (int i = 0; i < 2500; i++) Span.begin("name" + i).close();
  }
}
