package hotseam;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.List;

/** A subject's source file, in which a comment "// line: NAME" names a line. */
public final class Source {
  private final Path path;
  private final List<String> lines;

  /** The path starts at the root of the test suite. */
  public Source(String file) {
    path = Paths.get(System.getProperty("test.root"), file);
    try {
      lines = Files.readAllLines(path);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** "FRAME (FILE:LINE)". */
  public String at(String frame, String lineName) {
    for (int i = 0; i < lines.size(); i++) {
      if (lines.get(i).endsWith("// line: " + lineName)) return frame + " (" + path.getFileName() + ":" + (i + 1) + ")";
    }
    throw new AssertionError(path + " has no line " + lineName);
  }
}
