/*
 * @test
 * @summary A JVM that loads a Go library gives its answer with every event, and Go's frames are sampled and named
 * @key accuracy
 * @library /lib
 * @build hotseam.* HarmlessTest Guests
 * @run main/native GoTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Launch;
import hotseam.Profile;

public class GoTest {
  private static final long LIMIT = 2_000_000;
  private static final long PRIMES_BELOW_LIMIT = 148_933;

  public static void main(String[] args) throws Exception {
    Child child = new Launch(Subject.class).options(HarmlessTest.EVERY_EVENT + ",file=go.hsr").run();
    for (String way : new String[] {"goroutines", "here"}) Check.that(child.value(way) == PRIMES_BELOW_LIMIT, way);
    Check.that(!child.err().contains("took over"), child.err());
    Profile inGo = Profile.convert("go.hsr").where(stack -> stack.has("main.isPrime"));
    try (Check check = new Check(GoTest.class)) {
      check.share("on goroutines", inGo.where(stack -> !stack.thread.equals("main")), 100, 99,
          stack -> stack.root().name.equals("runtime.goexit") && stack.has("main.countPrimes", "main.isPrime"));
      check.share("called from Java", inGo.thread("main"), 100, 99, stack -> stack.isWhole()
          && stack.has("GoTest.primesHere", "...", "main.Java_GoTest_primesHere", "main.countPrimes", "main.isPrime"));
    }
  }

  static native long primesOnGoroutines(long limit);

  static native long primesHere(long limit);

  public static class Subject {
    public static void main(String[] args) {
      System.loadLibrary("primes");
      System.out.println("goroutines=" + primesOnGoroutines(LIMIT) + "\nhere=" + primesHere(LIMIT));
    }
  }
}
