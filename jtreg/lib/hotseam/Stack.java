package hotseam;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A line of collapsed output that was written with "threads". */
public final class Stack {
  private static final Pattern LINE = Pattern.compile("(.+) (\\d+)");
  private static final Pattern THREAD = Pattern.compile("\\[(.*?) ?(?:tid|vthread)=(\\d+)\\]");
  private static final Pattern FIRST_FRAME = Pattern.compile("(.*`)?(_+(GI_+)?)?(clone3?|(thread_)?start)");

  public final String text;
  public final long count;
  public final String thread;
  public final long tid;
  /** The kernel's frames, which an interrupt or a page fault can put on top of any stack. */
  public final List<String> kernelFrames = new ArrayList<>();
  /** From the root to the leaf, without the thread and the kernel's frames. */
  public final List<Frame> frames = new ArrayList<>();

  Stack(String line, Function<String, Frame> frameOf) {
    text = line;
    Matcher parts = LINE.matcher(line);
    if (!parts.matches()) throw new AssertionError("not a collapsed stack: " + line);
    count = Long.parseLong(parts.group(2));
    String[] names = parts.group(1).split(";");
    Matcher root = THREAD.matcher(names[0]);
    if (!root.matches() || names.length < 2) throw new AssertionError("no thread with frames in: " + line);
    thread = root.group(1);
    tid = Long.parseLong(root.group(2));
    for (int i = 1; i < names.length; i++) {
      if (names[i].endsWith("_[k]")) {
        kernelFrames.add(names[i]);
      } else {
        frames.add(frameOf.apply(names[i]));
      }
    }
  }

  public Frame root() {
    return frames.get(0);
  }

  public Frame leaf() {
    return frames.get(frames.size() - 1);
  }

  /** Judged by the root being where the kernel starts a thread, not by the lack of a marker. */
  public boolean isWhole() {
    // A thread that is ending has no frames left.
    if (root().name.equals("[thread exit]")) return true;
    return FIRST_FRAME.matcher(root().name).matches()
        && frames.stream().noneMatch(frame -> frame.name.startsWith("[broken") || frame.name.equals("[truncated]"));
  }

  /** False for the CPU time for which no sample arrived. */
  public boolean isSampled() {
    return !root().name.equals("[broken: not sampled]");
  }

  /** Whether these frames follow one another. "..." stands for any frames, and a last "$" for the stack's end. */
  public boolean has(String... path) {
    for (int start = 0; start < frames.size(); start++) {
      if (follows(path, 0, start)) return true;
    }
    return false;
  }

  private boolean follows(String[] path, int step, int at) {
    if (step == path.length) return true;
    if (path[step].equals("$")) return at == frames.size();
    if (path[step].equals("...")) {
      return follows(path, step + 1, at) || at < frames.size() && follows(path, step, at + 1);
    }
    return at < frames.size() && frames.get(at).matches(Profile.frame(path[step])) && follows(path, step + 1, at + 1);
  }
}
