import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** How long each request took, and how much of that the planted cause. Requests come one at a time. */
final class OwnClock {
  /** Each is a begin, an end and the time in the planted step. */
  private final List<long[]> requests = new ArrayList<>();
  /** Each is a begin and an end. */
  private final List<long[]> stops = new ArrayList<>();
  private long inStep;

  /** Notes the time since the mark if the step is the planted one, and gives the next mark. */
  long add(String planted, String step, long mark) {
    long now = System.nanoTime();
    if (planted.equals(step)) inStep = now - mark;
    return now;
  }

  synchronized void end(long begin) {
    requests.add(new long[] {begin, System.nanoTime(), inStep});
    inStep = 0;
  }

  /** Runs something that stops every thread. */
  void stopTheWorld(Runnable action) {
    long begin = System.nanoTime();
    action.run();
    long end = System.nanoTime();
    synchronized (this) {
      stops.add(new long[] {begin, end});
    }
  }

  /** "COUNT P50 P99 SHARE MEAN", with the planted cause's share of the excess of requests of at least that length. */
  synchronized String read(long slowNanos) {
    requests.sort(Comparator.comparingLong(OwnClock::duration));
    int count = requests.size();
    int slow = (int) requests.stream().filter(request -> duration(request) < slowNanos).count();
    double[] slowMeans = means(requests.subList(slow, count));
    double[] typicalMeans = means(requests.subList(0, count * 3 / 4));
    return count + " " + duration(requests.get((count - 1) / 2)) + " "
        + duration(requests.get((count * 99 - 1) / 100)) + " "
        + (slowMeans[1] - typicalMeans[1]) / (slowMeans[0] - typicalMeans[0]) + " " + means(requests)[0];
  }

  synchronized void reset() {
    requests.clear();
    stops.clear();
  }

  /** Of the whole, and of the planted part. */
  private double[] means(List<long[]> some) {
    double[] means = new double[2];
    for (long[] request : some) {
      long planted = request[2];
      for (long[] stop : stops) planted += Math.max(0, Math.min(request[1], stop[1]) - Math.max(request[0], stop[0]));
      means[0] += (double) duration(request) / some.size();
      means[1] += (double) planted / some.size();
    }
    return means;
  }

  private static long duration(long[] request) {
    return request[1] - request[0];
  }
}
