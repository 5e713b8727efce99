/*
 * @test
 * @summary A JVM that lacks a structure loses only the feature that needs it, and the warning names both
 * @library /lib
 * @build hotseam.*
 * @run main/native FutureJdkTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Jdk;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Work;

public class FutureJdkTest {
  /** The names that a field has had, and the loss that the warning tells of. */
  private static final String[][] LACKS = {
    {"nmethod::_scopes_pcs_offset", "no inlined methods"},
    {"nmethod::_orig_pc_offset", "a frame that awaits deoptimization"},
    {"ConstantPool::_source_file_name_index+InstanceKlass::_source_file_name_index", "no source files"},
    {"JavaThread::_threadObj", "objects cannot be read"},
    {"vframeArray::_caller", "while its frames are deoptimized"},
    {"CompilerThread::_env", "name no method"},
    {"JVMFlag::numFlags+Flag::numFlags", "its flags are unknown"},
    {"nmethod::_state", "deoptimizations are not captured"},
    {"InstanceKlass::_itable_len", "java.util.concurrent are not recorded"}};

  public static void main(String[] args) throws Exception {
    String hider = "-agentpath:" + System.getProperty("test.nativepath") + "/libhider.so=";
    String events = "event=cpu,wall=20ms,lock" + (Jdk.SAMPLES_ALLOCATIONS ? ",alloc" : "");
    try (Check check = new Check(FutureJdkTest.class)) {
      for (String[] lack : LACKS) {
        String field = lack[0].split("\\+")[0];
        Child child = new Launch(Subject.class).under("env", "JAVA_TOOL_OPTIONS=" + hider + lack[0])
            .options(events + ",interval=1ms,threads,file=lack.collapsed").run();
        Check.that(child.errLines(lack[1]).stream().anyMatch(line -> line.contains(field)), child.err());
        Profile working = Profile.read("lack.collapsed").where(stack -> stack.has("hotseam/Work.compute"));
        check.share("whole without " + field, working, 50, 95,
            stack -> stack.isWhole() && stack.has("java/lang/Thread.run"));
      }
    }
  }

  public static class Subject {
    public static void main(String[] args) throws InterruptedException {
      Work.repeat("worker", 150, Work::compute);
    }
  }
}
