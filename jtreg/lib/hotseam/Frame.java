package hotseam;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A frame of collapsed output, with what "lines" and "ann" add to it. */
public final class Frame {
  private static final Pattern MARK = Pattern.compile("_\\[(.)\\]");
  private static final Pattern PLACE = Pattern.compile("(.*) \\(([^()]+):(\\d+)\\)");

  public final String name;
  /** "0", "1", "j", "i", or empty. */
  public final String mark;
  public final String file;
  /** 0 if there is none. */
  public final int line;

  Frame(String text) {
    Matcher marked = MARK.matcher(text);
    mark = marked.find() ? marked.group(1) : "";
    String unmarked = marked.replaceFirst("");
    Matcher place = PLACE.matcher(unmarked);
    boolean placed = place.matches();
    name = placed ? place.group(1) : unmarked;
    file = placed ? place.group(2) : "";
    line = placed ? Integer.parseInt(place.group(3)) : 0;
  }

  public boolean isJava() {
    return !mark.isEmpty() || file.endsWith(".java");
  }

  /** Whether this is "NAME", "NAME_[MARK]", "NAME (FILE:LINE)" or "NAME_[MARK] (FILE:LINE)". */
  boolean matches(Frame wanted) {
    return name.equals(wanted.name)
        && (wanted.mark.isEmpty() || mark.equals(wanted.mark))
        && (wanted.line == 0 || line == wanted.line && file.equals(wanted.file));
  }
}
