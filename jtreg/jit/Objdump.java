import hotseam.Check;
import hotseam.Jdk;
import hotseam.Json;
import hotseam.Launch;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Has objdump read the bytes of listings, and compares each instruction's place, name, registers and target. */
final class Objdump {
  private static final Pattern ROW = Pattern.compile("(?m)^ *(\\p{XDigit}+):\\t(.*?) *(?:(?:#|//) .*)?$");
  private static final Pattern REGISTER = Pattern.compile(
      "\\b([re]?[a-d]x|[a-d]l|[re]?[sd]il?|[re]?[sb]pl?|r\\d+[dwb]?|[xyz]mm\\d+|[xwqdsvk]\\d+)\\b");
  /** Pairs of spellings that mean the same. */
  private static final String[][] SAME = {
    {"^(data16 |addr32 |cs |notrack |bnd |rex\\S* )+", ""}, {"^xchg +ax,ax|^nop.*", "nop"}, {"^sal\\b", "shl"},
    {"^(pushf|popf)q", "$1"},
    {"^rep[ez]? ", "rep "}, {"^repn[ez] ", "repne "},
    {"^(rep(ne)? )?(stos|movs|scas|cmps)[bwdq]? .*\\[r[sd]i\\].*", "$3"},
    {"^(v?pcmp|v?cmp)(eq|lt|le|neq|nlt|nle|unord|ord)?(u?[bwdq]|[sp][sd])\\b", "$1$3"}, {"^pclmul\\w+", "pclmul"},
    {"^b\\.hs", "b.cs"}, {"^b\\.lo", "b.cc"}, {"^(movz|movn)\\b", "mov"}, {"^orr +(\\w+), [wx]zr, #", "mov $1, #"},
    {"^(ushll|uxtl)", "uxtl"}, {"^(sshll|sxtl)", "sxtl"}, {"^(ins|umov)\\b", "mov"}, {"^(sys|dc) .*", "sys"},
    {"^(ld[1-4]|st[1-4]|tb[lx]) .*", "$1"}, {"^xchg .*", "xchg"}, {"^rep ret", "ret"}};

  int instructions;
  int undecoded;
  final List<String> differences = new ArrayList<>();

  /** `listings` is from annotate --all --json. */
  Objdump(Json listings) throws IOException, InterruptedException {
    // Stubs and C1's code may end in data. Some stubs have it in the middle too, where objdump loses its place.
    String rows = ".code[] | select(.kind != \"stub\" or (.title | endswith(\"table stub\")))"
        + " | (.kind == \"native\" or .tier == 4) as $whole | .regions[0].instructions"
        + " | if $whole then . else .[:(map(.samples > 0) | rindex(true)) + 1] end"
        + " | [.[] | \"\\(.address)|\\(.bytes)|\\(.mnemonic) \\(.operands)\"]";
    for (String listing : listings.text(rows + " | join(\"\\t\")").split("\n")) compare(listing.split("\t"));
  }

  private void compare(String[] rows) throws IOException, InterruptedException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (String row : rows) {
      for (String digits : row.split("\\|")[1].split("(?<=\\G..)")) bytes.write(Integer.parseInt(digits, 16));
    }
    Files.write(Paths.get("code.bin"), bytes.toByteArray());
    String[] tool = Jdk.IS_AARCH64 ? new String[] {"aarch64-linux-gnu-objdump", "aarch64", "aliases"}
        : new String[] {"objdump", "i386:x86-64", "intel"};
    Matcher row = ROW.matcher(Launch.tool(tool[0], "-Dz", "-b", "binary", "-m", tool[1], "-M", tool[2],
        "--no-show-raw-insn", "--adjust-vma=" + rows[0].split("\\|")[0], "code.bin").out());
    Map<String, String> theirs = new HashMap<>();
    while (row.find()) theirs.put("0x" + row.group(1), row.group(2).replace('\t', ' '));
    Check.that(!theirs.isEmpty(), "objdump listed nothing");
    for (String ours : rows) {
      String[] parts = ours.split("\\|");
      String their = theirs.get(parts[0]);
      boolean isDecoded = !parts[2].startsWith("null");
      instructions++;
      undecoded += isDecoded ? 0 : 1;
      if (their == null || isDecoded && !essence(parts[2]).equals(essence(their))) {
        differences.add(ours + ", but objdump has " + their);
      }
    }
  }

  private static String essence(String instruction) {
    String text = instruction.trim();
    for (String[] same : SAME) text = text.replaceFirst(same[0], same[1]);
    StringBuilder essence = new StringBuilder(text.split(" ")[0]);
    for (Matcher register = REGISTER.matcher(text); register.find(); ) essence.append(' ').append(register.group());
    if (text.matches("(j\\w+|call|bl?|b\\.\\w+|[ct]bn?z) .*0x\\p{XDigit}+")) {
      essence.append(text.replaceFirst(".*0x", " "));
    }
    return essence.toString();
  }
}
