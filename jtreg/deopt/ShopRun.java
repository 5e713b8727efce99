import hotseam.Check;
import hotseam.Child;
import hotseam.CompilationLog;
import hotseam.DeoptLog;
import hotseam.Jdk;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Source;
import java.io.FileOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;

/** What the agent and the JVM recorded of a run of Shop, and what must hold for each of its scenes. */
final class ShopRun {
  static final String[] ALL_SCENES =
      {"trap", "retarget", "retargetUnderLoop", "load", "loadUnderFrame", "loadUnderLoop", "redefine"};

  private static final Source SOURCE = new Source("deopt/Shop.java");

  final DeoptLog log;
  final CompilationLog jvm;

  private final String name;
  private String level = "4";
  private String mainThread = "main";
  private Profile stacks;

  /** The run's files are NAME.hsr, NAME.log and NAME.xml. */
  ShopRun(String name) throws IOException {
    this.name = name;
    log = new DeoptLog(name + ".log");
    jvm = new CompilationLog(name + ".xml");
  }

  static String options(String name) {
    return "file=" + name + ".hsr," + DeoptLog.option(name + ".log");
  }

  static Launch launch(String name, String... args) throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
    manifest.getMainAttributes().putValue("Premain-Class", "Shop");
    manifest.getMainAttributes().putValue("Can-Redefine-Classes", "true");
    manifest.getMainAttributes().putValue("Can-Retransform-Classes", "true");
    new JarOutputStream(new FileOutputStream("premain.jar"), manifest).close();
    return new Launch(Shop.class, args).options(options(name)).flags(CompilationLog.flags(name + ".xml"))
        .flags("-Xbatch", "-javaagent:premain.jar", "-XX:CompileCommand=quiet",
            "-XX:CompileCommand=exclude,Shop$Scenes::*");
  }

  /** Neither the JVM nor the agent may have anything to complain of. */
  static ShopRun play(String name, Launch launch, String... scenes) throws Exception {
    try (Child shop = launch.start()) {
      shop.type(String.join("\n", scenes) + "\n");
      shop.finish(0);
      String expected = Arrays.stream(scenes).map(scene -> "done " + scene + "\n").collect(Collectors.joining());
      // The launcher of JDK 9 fails -Xcheck:jni with no agent too.
      String printed = Jdk.VERSION == 9 ? shop.out().replaceFirst("^(WARNING .* CallStaticObjectMethod\n)+", "")
          : shop.out();
      Check.that(printed.equals(expected), name + " printed: " + shop.out());
      checkNothingLost(shop);
    }
    return new ShopRun(name);
  }

  static void checkNothingLost(Child shop) {
    for (String word : new String[] {"deoptimiz", "hook", "invalidat", "dropped"}) {
      Check.that(shop.errLines(word).isEmpty(), "the agent says: " + shop.errLines(word));
    }
  }

  ShopRun withBestLevel(int best) {
    level = "" + best;
    return this;
  }

  /** A pattern for the name of the thread that plays the scenes. */
  ShopRun withMainThread(String pattern) {
    mainThread = pattern;
    return this;
  }

  void checkAllScenes() throws Exception {
    checkTrapsEqualTheJvms();
    // C1 has no such traps, and on some JDKs it reads a call site's target each time.
    if (level.equals("4")) checkTrap();
    if (level.equals("4") || !log.with("cause=call_site").isEmpty() || !lostWithNoTrap("Shop.poll").isEmpty()) {
      checkRetarget();
      checkRetargetUnderLoop();
    }
    checkClassLoading();
    checkRedefinition();
  }

  void checkTrapsEqualTheJvms() {
    List<String> differences = jvm.trapsThatDiffer(log);
    Check.that(differences.isEmpty(), name + ": the traps differ from the JVM's: " + differences);
  }

  void checkTrap() throws Exception {
    List<DeoptLog.Event> traps = log.with("kind=trap", "method=Shop.surcharge");
    traps.removeIf(trap -> trap.scopes.size() != 2);
    expect(traps, 1, mainThread, "level=4", "reason=unstable_if", "action=reinterpret", "bci=1", at("surcharge"));
    DeoptLog.Event caller = traps.get(0).scopes.get(1);
    Check.that(caller.has("method=Shop.price", at("price")), name + ": inlined into " + caller);
    expectStacks(1, scene("trap", "trap"), SOURCE.at("Shop.price", "price"), SOURCE.at("Shop.surcharge", "surcharge"),
        "[trap: unstable_if]", "$");
    expect(log.with("kind=invalidated", "method=Shop.price"), 0, "");
  }

  void checkRetarget() throws Exception {
    expectInvalidations("Shop.poll", Shop.RETARGETS, mainThread, "cause=call_site", "osr=", at("poll"));
    expectFrames("Shop.poll", 0, "");
    expectCulprit("Shop.poll", "call_site", Shop.RETARGETS, scene("retarget", "retarget"));
  }

  void checkRetargetUnderLoop() throws Exception {
    // Beside the loop's own code, the JVM may compile and lose the whole method.
    int lost = lostWithNoTrap("Shop.watchStock").size();
    expectInvalidations("Shop.watchStock", lost, mainThread, "cause=call_site");
    expect(log.with("kind=invalidated", "method=Shop.watchStock", "osr=true"), Shop.RETARGETS, mainThread);
    expectFrames("Shop.watchStock", Shop.RETARGETS, "worker", "osr=true");
    expectCulprit("Shop.watchStock", "call_site", lost, scene("retargetUnderLoop", "retarget under loop"));
  }

  void checkClassLoading() throws Exception {
    expectInvalidations("Shop.total", 1, mainThread, "cause=class_loading", "class=Shop$LateFee");
    expectFrames("Shop.total", 0, "");
    expectCulprit("Shop.total", "class_loading", 1, scene("load", "load"));

    expectInvalidations("Shop.serve", 1, "loader", "cause=class_loading", "class=Shop$LateTip");
    expectFrames("Shop.serve", 1, mainThread, at("serve"));
    expectCulprit("Shop.serve", "class_loading", 1, scene("run", "load elsewhere"));

    // JDK 25 invalidates as it loads a class and again as it links it, and the loop may be compiled in between.
    int lost = lostWithNoTrap("Shop.collect").size();
    expectInvalidations("Shop.collect", lost, mainThread, "cause=class_loading", "class=Shop$LateTax");
    expectCulprit("Shop.collect", "class_loading", lost, scene("loadUnderLoop", "load under loop"));
    DeoptLog.Event first = log.with("kind=invalidated", "method=Shop.collect", "osr=true").get(0);
    expect(log.with("kind=frame", "cid=" + first.get("cid")), 1, "worker", "cause=invalidated", "osr=true");
  }

  void checkRedefinition() throws Exception {
    expectInvalidations("Shop.lookUp", 2, mainThread, "cause=redefinition", "class=Shop$Catalog");
    expectCulprit("Shop.lookUp", "redefinition", 1, scene("redefine", "redefine"));
    expectCulprit("Shop.lookUp", "redefinition", 1, scene("redefine", "retransform"));
  }

  /** They must also be the very compilations that the JVM made not entrant with no trap. */
  private void expectInvalidations(String method, int count, String thread, String... fields) {
    List<DeoptLog.Event> events = log.with("kind=invalidated", "method=" + method, "level=" + level);
    Set<String> lost = lostWithNoTrap(method);
    Check.that(lost.size() == count, name + ": the JVM itself invalidated " + method + " as " + lost + events);
    expect(events, count, thread, fields);
    Check.that(events.stream().map(event -> event.get("cid")).collect(Collectors.toSet()).equals(lost),
        name + ": the JVM invalidated " + lost + ", not " + events);
  }

  private void expectFrames(String method, int count, String thread, String... fields) {
    Set<String> compilations = bestCompilationsOf(method);
    List<DeoptLog.Event> frames = log.with("kind=frame", "cause=invalidated");
    frames.removeIf(frame -> !compilations.contains(frame.get("cid")));
    expect(frames, count, thread, fields);
  }

  private void expect(List<DeoptLog.Event> events, int count, String thread, String... fields) {
    boolean fit = events.stream().allMatch(event -> event.has(fields) && event.get("thread").matches(thread));
    Check.that(events.size() == count && fit,
        name + ": expected " + count + " on " + thread + " with " + Arrays.toString(fields) + ", not " + events);
  }

  /** The culprit's frame is in so many stacks that end in the method's invalidation. */
  private void expectCulprit(String method, String cause, int count, String frame) throws Exception {
    expectStacks(count, frame, "...", method, "[invalidated: " + cause + "]", "$");
  }

  private void expectStacks(int count, String... path) throws Exception {
    if (stacks == null) stacks = Profile.convert(name + ".hsr", "-e", "deopt", "--lines");
    long found = stacks.where(stack -> stack.has(path)).count();
    Check.that(found == count, name + ": " + found + " stacks, not " + count + ", have " + Arrays.toString(path)
        + stacks.where(stack -> stack.has(path[0])).heaviest());
  }

  private Set<String> lostWithNoTrap(String method) {
    Set<String> lost = bestCompilationsOf(method);
    lost.retainAll(ids(jvm.madeNotEntrant));
    lost.removeAll(ids(jvm.traps));
    return lost;
  }

  private Set<String> bestCompilationsOf(String method) {
    return ids(jvm.nmethods.stream().filter(code -> code.methodName().equals(method) && code.level().equals(level))
        .collect(Collectors.toList()));
  }

  private static Set<String> ids(List<CompilationLog.Element> elements) {
    return elements.stream().map(element -> element.get("compile_id")).collect(Collectors.toSet());
  }

  private static String scene(String method, String line) {
    return SOURCE.at("Shop$Scenes." + method, line);
  }

  private static String at(String line) {
    return SOURCE.at("at=", line).replaceAll("[ ()]", "");
  }
}
