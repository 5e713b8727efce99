package hotseam;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Collapsed stacks that were written with "threads". */
public final class Profile {
  private static final Map<String, Frame> FRAMES = new HashMap<>();

  public final List<Stack> stacks;

  private Profile(List<Stack> stacks) {
    this.stacks = stacks;
  }

  public static Profile read(String file) throws IOException {
    return parse(new String(Files.readAllBytes(Paths.get(file)), StandardCharsets.UTF_8));
  }

  public static Profile convert(String recording, String... flags) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(Arrays.asList(Launch.CLI, "convert", recording, "-f", "-", "--collapsed"));
    command.add("--threads");
    command.addAll(Arrays.asList(flags));
    return parse(new Child(command).finish(0).out());
  }

  private static Profile parse(String text) {
    Check.that(!text.isEmpty(), "the profile is empty");
    return new Profile(
        Arrays.stream(text.split("\n")).map(line -> new Stack(line, Profile::frame)).collect(Collectors.toList()));
  }

  static Frame frame(String text) {
    return FRAMES.computeIfAbsent(text, Frame::new);
  }

  public Profile where(Predicate<Stack> test) {
    return new Profile(stacks.stream().filter(test).collect(Collectors.toList()));
  }

  public Profile plus(Profile other) {
    List<Stack> both = new ArrayList<>(stacks);
    both.addAll(other.stacks);
    return new Profile(both);
  }

  public Profile thread(String name) {
    return where(stack -> stack.thread.equals(name));
  }

  public long count() {
    return stacks.stream().mapToLong(stack -> stack.count).sum();
  }

  /** The heaviest stacks, for the message of a failure. */
  public String heaviest() {
    return stacks.stream().sorted((a, b) -> Long.compare(b.count, a.count)).limit(8)
        .map(stack -> "\n  " + abridged(stack.text)).collect(Collectors.joining());
  }

  private static String abridged(String text) {
    return text.length() <= 1600 ? text : text.substring(0, 400) + " ... " + text.substring(text.length() - 1200);
  }
}
