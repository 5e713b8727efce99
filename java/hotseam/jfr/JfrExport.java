package hotseam.jfr;

import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Paths;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import jdk.jfr.EventType;
import jdk.jfr.Timespan;
import jdk.jfr.Timestamp;
import jdk.jfr.ValueDescriptor;
import jdk.jfr.consumer.RecordedClass;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordedMethod;
import jdk.jfr.consumer.RecordedStackTrace;
import jdk.jfr.consumer.RecordedThread;
import jdk.jfr.consumer.RecordingFile;

/**
 * Reads a JFR file for the command line, with the JDK's own reader. It gives no meaning to any event. The records that
 * it writes are described in profile/import/jfr_events.hpp.
 */
final class JfrExport {
  private enum Tag { TEXT, METHOD, STACK, THREAD, EVENT, TYPE, END }

  // The reader shares objects only within a chunk, so a memory of them must not grow with the file.
  private static final int MOST_REMEMBERED = 200_000;

  private final OutputStream out;
  private final Map<String, Integer> wanted = new HashMap<>();
  private final List<List<String>> fields = new ArrayList<>();
  private final Map<String, Integer> texts = new HashMap<>();
  private final Map<Object, Integer> numbers = new IdentityHashMap<>();
  private final int[] written = new int[Tag.values().length];
  private long lastTime;

  private JfrExport(OutputStream out, List<String> types) {
    this.out = out;
    for (String type : types) {
      List<String> words = Arrays.asList(type.split(" "));
      wanted.put(words.get(0), fields.size());
      fields.add(words.subList(1, words.size()));
    }
  }

  /** The arguments are the input, the output, and for each type that is wanted "NAME FIELD...". */
  public static void main(String[] args) throws IOException {
    try (OutputStream out = new BufferedOutputStream(new FileOutputStream(args[1]), 1 << 16)) {
      new JfrExport(out, Arrays.asList(args).subList(2, args.length)).export(args[0]);
    }
  }

  private void export(String path) throws IOException {
    String failure = null;
    try (RecordingFile file = new RecordingFile(Paths.get(path))) {
      while (file.hasMoreEvents()) add(file.readEvent());
      for (EventType type : file.readEventTypes()) write(Tag.TYPE, type.getId(), text(type.getName()));
    } catch (IOException | RuntimeException | InternalError e) {
      failure = e.getMessage() != null ? e.getMessage() : e.toString();
    }
    write(Tag.END, lastTime, text(failure));
  }

  private void add(RecordedEvent event) throws IOException {
    long end = nanos(event.getEndTime());
    lastTime = Math.max(lastTime, end);
    Integer type = wanted.get(event.getEventType().getName());
    if (type == null) return;
    if (numbers.size() > MOST_REMEMBERED) numbers.clear();
    List<String> names = fields.get(type);
    long[] values = new long[5 + names.size()];
    values[0] = type;
    values[1] = end;
    values[2] = Math.max(value(event, "duration"), 0);
    values[3] = thread(event.hasField("sampledThread") ? event.getThread("sampledThread") : event.getThread());
    values[4] = stack(event.getStackTrace());
    for (int i = 0; i < names.size(); i++) values[5 + i] = value(event, names.get(i));
    write(Tag.EVENT, values);
  }

  private long value(RecordedEvent event, String name) throws IOException {
    ValueDescriptor field = event.getEventType().getField(name);
    Object value = field == null ? null : event.getValue(name);
    if (value instanceof RecordedClass) return text(((RecordedClass) value).getString("name"));
    if (value instanceof RecordedMethod) return method((RecordedMethod) value);
    if (value instanceof String) return text((String) value);
    if (!(value instanceof Number)) return 0;
    if (field.getAnnotation(Timestamp.class) != null) return nanos(event.getInstant(name));
    return field.getAnnotation(Timespan.class) != null ? event.getDuration(name).toNanos() : event.getLong(name);
  }

  private int thread(RecordedThread thread) throws IOException {
    if (thread == null) return 0;
    Integer known = numbers.get(thread);
    if (known != null) return known;
    boolean isVirtual = thread.hasField("virtual") && thread.getBoolean("virtual");
    int name = text(thread.getJavaName() != null ? thread.getJavaName() : thread.getOSName());
    long id = isVirtual ? thread.getJavaThreadId() : thread.getOSThreadId();
    return remember(thread, write(Tag.THREAD, Math.max(id, 0), name, isVirtual ? 1 : 0));
  }

  private int stack(RecordedStackTrace stack) throws IOException {
    if (stack == null) return 0;
    Integer known = numbers.get(stack);
    if (known != null) return known;
    List<RecordedFrame> frames = stack.getFrames();
    long[] values = new long[2 + 4 * frames.size()];
    int at = 0;
    values[at++] = stack.isTruncated() ? 1 : 0;
    values[at++] = frames.size();
    for (RecordedFrame frame : frames) {
      values[at++] = method(frame.getMethod());
      values[at++] = text(frame.getType());
      values[at++] = Math.max(frame.getLineNumber(), 0);
      values[at++] = Math.max(frame.getBytecodeIndex() + 1L, 0);
    }
    return remember(stack, write(Tag.STACK, values));
  }

  private int method(RecordedMethod method) throws IOException {
    if (method == null) return 0;
    Integer known = numbers.get(method);
    if (known != null) return known;
    int holder = method.getType() == null ? 0 : text(method.getType().getString("name"));
    return remember(method, write(Tag.METHOD, holder, text(method.getName()), text(method.getDescriptor())));
  }

  private int text(String text) throws IOException {
    if (text == null) return 0;
    Integer known = texts.get(text);
    if (known != null) return known;
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    int number = write(Tag.TEXT, bytes.length);
    out.write(bytes);
    texts.put(text, number);
    return number;
  }

  private int remember(Object object, int number) {
    numbers.put(object, number);
    return number;
  }

  /** Gives the record's number among those with its tag. */
  private int write(Tag tag, long... values) throws IOException {
    byte[] bytes = new byte[1 + 10 * values.length];
    int size = 0;
    bytes[size++] = (byte) tag.ordinal();
    for (long value : values) {
      long rest = value;
      for (; (rest & ~0x7fL) != 0; rest >>>= 7) bytes[size++] = (byte) (rest | 0x80);
      bytes[size++] = (byte) rest;
    }
    out.write(bytes, 0, size);
    return ++written[tag.ordinal()];
  }

  private static long nanos(Instant time) {
    return time.getEpochSecond() * 1_000_000_000 + time.getNano();
  }
}
