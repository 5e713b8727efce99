package org.openjdk.jmh.infra;

public abstract class BenchmarkParams {
  public abstract String id();

  public abstract String getJdkVersion();

  public abstract int getForks();

  public abstract int getWarmupForks();
}
