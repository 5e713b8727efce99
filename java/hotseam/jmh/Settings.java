package hotseam.jmh;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32;

/** What follows the colon in -prof hotseam:NAME=VALUE;... */
final class Settings {
  private static final int LONGEST_NAME = 200;

  Path folder = Paths.get("hotseam-jmh");
  String home;
  final List<String> viewFlags = new ArrayList<>();
  final StringBuilder agentOptions = new StringBuilder("quiet,event=cpu,interval=1ms,asm");

  Settings(String text) {
    for (String option : text.split(";")) {
      String value = option.substring(option.indexOf('=') + 1);
      if (option.startsWith("dir=")) {
        folder = Paths.get(value);
      } else if (option.startsWith("home=")) {
        home = value;
      } else if (option.startsWith("source=")) {
        viewFlags.add("--source=" + value);
      } else if (!option.isEmpty()) {
        agentOptions.append(',').append(option);
      }
    }
    folder = folder.toAbsolutePath();
  }

  /** A parameter may be any text, so one that had to be changed is told from others by a checksum. */
  static String fileName(String benchmarkId) {
    String name = benchmarkId.replaceAll("[^\\w.-]", "_");
    if (name.equals(benchmarkId) && name.length() <= LONGEST_NAME) return name;
    CRC32 checksum = new CRC32();
    checksum.update(benchmarkId.getBytes(StandardCharsets.UTF_8));
    return name.substring(0, Math.min(name.length(), LONGEST_NAME)) + "-" + Long.toHexString(checksum.getValue());
  }
}
