import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/** Class files with other names in them. */
public final class ClassCopies {
  private ClassCopies() {}

  /** The class's file, with whole constants replaced in turn: the first by the second, the third by the fourth. */
  public static byte[] renamed(String className, String... pairs) throws IOException {
    StringBuilder file = new StringBuilder();
    try (InputStream in = ClassLoader.getSystemResourceAsStream(className + ".class")) {
      for (int next = in.read(); next >= 0; next = in.read()) file.append((char) next);
    }
    String text = file.toString();
    for (int i = 0; i < pairs.length; i += 2) text = text.replace(constant(pairs[i]), constant(pairs[i + 1]));
    return text.getBytes(StandardCharsets.ISO_8859_1);
  }

  private static String constant(String text) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    new DataOutputStream(bytes).writeUTF(text);
    return bytes.toString("ISO-8859-1");
  }
}
