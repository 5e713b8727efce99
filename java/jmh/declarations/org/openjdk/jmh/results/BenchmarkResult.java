package org.openjdk.jmh.results;

import org.openjdk.jmh.infra.BenchmarkParams;

public abstract class BenchmarkResult {
  public abstract BenchmarkParams getParams();
}
