import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.function.LongUnaryOperator;

/** For subjects: copies of a class, each in a loader of its own, so that it can be unloaded. */
final class Copies {
  private final String name;
  private final String bytes;

  Copies(String name) throws IOException, URISyntaxException {
    Path folder = Paths.get(Copies.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    this.name = name;
    bytes = new String(Files.readAllBytes(folder.resolve(name + ".class")), StandardCharsets.ISO_8859_1);
  }

  /** The copy's name ends in five digits, in place of the original's last five letters. */
  LongUnaryOperator make(int number) throws ReflectiveOperationException {
    String renamed = name.substring(0, name.length() - 5).concat(Integer.toString(10_000 + number));
    Class<?> copy = new Loader().define(bytes.replace(name, renamed).getBytes(StandardCharsets.ISO_8859_1));
    return (LongUnaryOperator) copy.getConstructor().newInstance();
  }

  private static final class Loader extends ClassLoader {
    Class<?> define(byte[] code) {
      return defineClass(null, code, 0, code.length);
    }
  }
}
