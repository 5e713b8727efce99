import com.sun.source.util.JavacTask;
import com.sun.source.util.TaskEvent;
import com.sun.source.util.TaskListener;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** PlantedJavac STEPS MORE_FILES: compiles javac with so many steps of added work, then so many files again. */
public final class PlantedJavac implements TaskListener {
  private static volatile long sink;

  private final long stepsForFile;

  private PlantedJavac(long stepsForFile) {
    this.stepsForFile = stepsForFile;
  }

  @Override
  public void finished(TaskEvent event) {
    if (event.getKind() != TaskEvent.Kind.PARSE) return;
    long value = sink;
    for (long i = 0; i < stepsForFile; i++) value = value * 31 + (value >>> 7) + i;
    sink = value;
  }

  private static void compile(List<String> options, List<String> files, long steps) {
    JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    StandardJavaFileManager manager = javac.getStandardFileManager(null, null, null);
    JavacTask task = (JavacTask) javac.getTask(null, manager, ignored -> { }, options, null,
        manager.getJavaFileObjectsFromStrings(files));
    task.addTaskListener(new PlantedJavac(steps / files.size()));
    if (!task.call()) throw new IllegalStateException("javac failed");
  }

  public static void main(String[] args) throws Exception {
    List<String> lines = Files.readAllLines(Path.of("javac.arguments"));
    List<String> options = List.of(lines.get(0).split(" "));
    List<String> files = lines.subList(1, lines.size());
    compile(options, files, Long.parseLong(args[0]));
    if (!args[1].equals("0")) compile(options, files.subList(0, Integer.parseInt(args[1])), 0);
  }
}
