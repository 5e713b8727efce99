package org.openjdk.jmh.profile;

public class ProfilerException extends Exception {
  private static final long serialVersionUID = 0;

  public ProfilerException(String message) {}
}
