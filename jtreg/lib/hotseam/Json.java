package hotseam;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;

/** What `hotseam report --json` says of a recording, read with jq. */
public final class Json {
  private final String file;

  public Json(String recording) throws IOException, InterruptedException {
    this(recording + ".json", Launch.cli("report", "--json", recording).finish(0).out());
  }

  /** Any other JSON, which it keeps in that file. */
  public Json(String file, String text) throws IOException {
    this.file = file;
    Files.write(Paths.get(file), text.getBytes(StandardCharsets.UTF_8));
  }

  public String text(String query) throws IOException, InterruptedException {
    return Launch.tool("jq", "-rc", query, file).out().trim();
  }

  public long number(String query) throws IOException, InterruptedException {
    return Long.parseLong(text(query));
  }

  /** A member of the entry for the spans with that name. */
  public String ofSpan(String name, String query) throws IOException, InterruptedException {
    return text(".spans[] | select(.name == \"" + name + "\") | " + query);
  }
}
