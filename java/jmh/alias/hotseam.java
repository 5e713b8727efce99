import hotseam.jmh.JmhProfiler;
import org.openjdk.jmh.profile.ProfilerException;

/** JMH takes the word after -prof for the name of a class. */
public final class hotseam extends JmhProfiler {
  /** For JMH's list of profilers. */
  public hotseam() throws ProfilerException {
    super("");
  }

  public hotseam(String options) throws ProfilerException {
    super(options);
  }
}
