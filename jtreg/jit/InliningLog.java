import hotseam.CompilationLog;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The reasons that the compilers gave in -XX:+LogCompilation for not inlining, as -XX:+PrintInlining words them. */
final class InliningLog {
  private static final String[][] MEANINGS = {
    {"virtual call", "megamorphic"}, {"hot method too big", "too-big"}, {"too big", "too-big"},
    {"already compiled into a big method", "already-compiled-big"},
    {"already compiled into a medium method", "already-compiled-big"}, {"inlining too deep", "too-deep"},
    {"recursive inlining is too deep", "too-deep"}, {"native method", "native"},
    {"disallowed by CompileCommand", "forbidden"}, {"disallowed by CompilerOracle", "forbidden"},
    {"don't inline by annotation", "forbidden"}, {"low call site frequency", "rarely-called"},
    {"size > DesiredMethodLimit", "caller-too-big"}, {"NodeCountInliningCutoff", "caller-too-big"},
    {"receiver not constant", "method-handle"}, {"member_name not constant", "method-handle"}};

  private final Map<String, Set<String>> reasons = new HashMap<>();

  InliningLog(String file) throws IOException {
    String task = "";
    // The bci in each method that is being parsed, from the outermost. A late inlining first lists its callers.
    List<String> path = new ArrayList<>();
    boolean listsCallers = false;
    try (BufferedReader in = Files.newBufferedReader(Paths.get(file), StandardCharsets.ISO_8859_1)) {
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        CompilationLog.Element element = new CompilationLog.Element(line);
        if (line.startsWith("<task ")) task = element.get("compile_id");
        if (line.startsWith("<task ") || line.startsWith("<late_inline ")) path.clear();
        if (line.contains("late_inline")) listsCallers = line.startsWith("<late_inline ");
        if (listsCallers && line.startsWith("<jvms ")) path.add(0, element.get("bci"));
        if (line.startsWith("<parse ")) path.add("");
        if (path.isEmpty()) continue;
        if (line.startsWith("</parse>")) path.remove(path.size() - 1);
        if (line.startsWith("<bc ")) path.set(path.size() - 1, element.get("bci"));
        // The intrinsics of hashCode and clone make the call for a class that overrides them.
        boolean dispatches = line.startsWith("<intrinsic ") && element.get("virtual").equals("1");
        if (dispatches || line.startsWith("<virtual_call ")) add(task, path, "virtual call");
        if (line.startsWith("<inline_fail ")) add(task, path, element.get("reason").replace("&apos;", "'"));
      }
    }
  }

  private void add(String task, List<String> path, String reason) {
    reasons.computeIfAbsent(task + " " + String.join(" ", path), key -> new TreeSet<>()).add(reason);
  }

  /** The call is a compile id and the bcis from the outermost, with blanks between. A site may have several callees. */
  Set<String> reasonsAt(String call) {
    return reasons.getOrDefault(call, Collections.emptySet());
  }

  boolean agrees(String call, String ourReason) {
    for (String[] meaning : MEANINGS) {
      if (meaning[1].equals(ourReason) && reasonsAt(call).contains(meaning[0])) return true;
    }
    return false;
  }
}
