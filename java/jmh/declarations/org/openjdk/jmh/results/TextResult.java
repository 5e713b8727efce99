package org.openjdk.jmh.results;

public class TextResult extends Result {
  public TextResult(String text, String label) {}
}
