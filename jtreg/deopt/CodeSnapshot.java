import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Map;
import java.util.TreeMap;

/** A copy of this JVM's generated code. */
final class CodeSnapshot {
  private static final int REACH = 32;
  private static final TreeMap<Long, byte[]> REGIONS = new TreeMap<>();

  private CodeSnapshot() {}

  static void take() throws IOException {
    for (String line : Files.readAllLines(Paths.get("/proc/self/maps"))) {
      String[] fields = line.split("[- ]");
      if (!line.contains(" rwxp ")) continue;
      long start = Long.parseLong(fields[0], 16);
      REGIONS.put(start, read(start, (int) (Long.parseLong(fields[1], 16) - start)));
    }
  }

  static int changedBytesAround(long address) throws IOException {
    Map.Entry<Long, byte[]> region = REGIONS.floorEntry(address);
    byte[] now = read(address - REACH, 2 * REACH);
    int changed = 0;
    for (int i = 0; i < now.length; i++) {
      if (now[i] != region.getValue()[(int) (address - REACH - region.getKey()) + i]) changed++;
    }
    return changed;
  }

  private static byte[] read(long address, int size) throws IOException {
    try (RandomAccessFile memory = new RandomAccessFile("/proc/self/mem", "r")) {
      byte[] bytes = new byte[size];
      memory.seek(address);
      memory.readFully(bytes);
      return bytes;
    }
  }
}
