package hotseam.jmh;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.List;

/** The agent and the command line that go with this jar. */
final class Installation {
  final File library;
  private final File command;

  private Installation(File home) {
    library = new File(home, "lib/libhotseam.so").getAbsoluteFile();
    command = new File(home, "bin/hotseam").getAbsoluteFile();
  }

  /** In the given folder, or with null around this jar or the hotseam on PATH. */
  static Installation find(String home) throws IOException {
    for (File each : home != null ? new File[] {new File(home)} : usualHomes()) {
      Installation found = new Installation(each);
      if (found.library.isFile() && found.command.canExecute()) return found;
    }
    throw new IOException("hotseam's bin/hotseam and lib/libhotseam.so are not "
        + (home != null ? "in '" + home + "'" : "beside its jar or on PATH")
        + "; name the folder that has them, as in -prof hotseam:home=/opt/hotseam");
  }

  private static File[] usualHomes() throws IOException {
    List<File> files = new ArrayList<>();
    CodeSource source = Installation.class.getProtectionDomain().getCodeSource();
    try {
      if (source != null && source.getLocation().getProtocol().equals("file")) {
        files.add(new File(source.getLocation().toURI()));
      }
    } catch (URISyntaxException e) {
      throw new IOException(e);
    }
    for (String folder : System.getenv().getOrDefault("PATH", "").split(File.pathSeparator)) {
      if (new File(folder, "hotseam").isFile()) files.add(new File(folder, "hotseam"));
    }
    List<File> homes = new ArrayList<>();
    for (File file : files) homes.add(new File(file.getCanonicalFile().getParentFile(), ".."));
    return homes.toArray(new File[0]);
  }

  /** Gives what the command printed, and throws if it failed. */
  String run(List<String> arguments, Path scratch) throws IOException, InterruptedException {
    List<String> words = new ArrayList<>(arguments);
    words.add(0, command.getPath());
    Process process = new ProcessBuilder(words).redirectErrorStream(true).redirectOutput(scratch.toFile()).start();
    int status = process.waitFor();
    String printed = new String(Files.readAllBytes(scratch), StandardCharsets.UTF_8);
    if (status != 0) throw new IOException(printed.trim());
    return printed;
  }
}
