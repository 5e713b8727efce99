/*
 * @test
 * @summary Kernel frames have their names, and no file tells where the kernel lies in memory
 * @key kernel
 * @library /lib
 * @build hotseam.*
 * @run main KernelAddressesTest
 */

import hotseam.Check;
import hotseam.Launch;
import hotseam.Profile;
import java.io.FileInputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;

public class KernelAddressesTest {
  /** How an address from 0xffffffff80000000 on ends, as a LEB128 number and as eight bytes. */
  private static final String PACKED_END = "\377\377\377\377\001";
  private static final String PLAIN_END = "\377\377\377\377";

  public static void main(String[] args) throws Exception {
    new Launch(Subject.class).under("env", "HOTSEAM_CACHE=cache").options("interval=1ms,file=k.pb.gz").run();
    Launch.tool("gunzip", "k.pb.gz");
    // Finishing only appends, so this also covers what a kill would have left.
    Check.that(!text("k.hsr").contains(PACKED_END), "the recording has a kernel address");
    Check.that(!text("k.pb").contains(PACKED_END), "the pprof file has a kernel address");

    try (Check check = new Check(KernelAddressesTest.class)) {
      Profile reading = Profile.convert("k.hsr").where(stack -> stack.has("java/io/FileInputStream.read"));
      check.share("reads with named kernel frames", reading, 40, 50,
          stack -> stack.kernelFrames.contains("vfs_read_[k]"));
      Check.that(!text("cache/6b65726e656c.hsindex").contains(PLAIN_END), "the symbol cache has a kernel address");
    }
  }

  private static String text(String file) throws Exception {
    return new String(Files.readAllBytes(Paths.get(file)), StandardCharsets.ISO_8859_1);
  }

  public static class Subject {
    public static void main(String[] args) throws Exception {
      byte[] buffer = new byte[8192];
      try (FileInputStream in = new FileInputStream("/dev/urandom")) {
        for (int i = 0; i < 10_000; i++) in.read(buffer);
      }
    }
  }
}
