// The one place where degradations are worded. Recordings store the codes, so a code keeps its meaning and its details.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "base/event.hpp"

namespace hotseam::recording {

struct DegradationKind {
  std::string_view code;
  std::string_view sentence;   // the cause and, after a semicolon, the remedy; each {} takes a detail
  std::optional<Event> event;  // the only one that it concerns
};

inline constexpr auto kDegradationKinds = std::to_array<DegradationKind>({
    // Format version 2 has sentences in place of codes.
    {"worded", "{}"},
    {"unknown-code", "the recording reports {}, which this hotseam does not know; use a newer one"},

    // The agent.
    {"no-alloc", "allocations are not sampled: {}", Event::alloc},
    {"tlab-off",
     "most allocations are not sampled, because this collector goes past the JVM's sampler with -XX:-UseTLAB; remove "
     "that flag, or use G1",
     Event::alloc},
    {"alloc-sampler-taken", "allocations are not sampled: another agent has taken the JVM's sampler", Event::alloc},
    {"alloc-dropped",
     "an allocation sample was dropped because the writer fell behind; use a larger alloc=", Event::alloc},
    {"live-table-full",
     "a sampled object is missing from the live view, because too many were followed at once; use a larger alloc=",
     Event::alloc},
    {"jvm-lacks", "this JVM does not describe {}, so {}; a newer hotseam may know it"},
    {"no-jit-notes", "the JIT's choices are not explained, and its code is not kept: {}"},
    {"code-freed", "a sample has no machine code, because the JVM freed that before it could be copied"},
    {"too-much-code",
     "a sample has no machine code, because a file keeps at most {} of it; record for less time, or with loop="},
    {"deopt-capture-failed", "deoptimizations are not captured: {}"},
    {"no-frame-values", "the log has no values of frames: {}"},
    {"no-stub-list", "traps and deoptimized frames are not captured: this JVM does not list its stubs"},
    {"no-class-events", "this JVM does not tell of new classes, so code that they invalidate has cause=unknown"},
    {"deopt-dropped", "a deoptimization was dropped because the writer fell behind; use a smaller jstackdepth"},
    {"deopt-frame-unreadable", "a deoptimization was dropped because its frame could not be read"},
    {"frame-values-refused", "a rebuilt frame's values were not logged, because it failed a check of its layout"},
    {"osr-unwatched", "code for on-stack replacement is not watched for invalidation: there is too much of it"},
    {"no-safepoints", "pauses are only the collections themselves, since this JVM's safepoints cannot be seen: {}"},
    {"no-gc-events", "no pause is known to be for GC, because this JVM refuses JVMTI's events"},
    {"no-time-to-safepoint",
     "pauses are whole, but the part spent on stopping threads is known only for those of GC; remove -XX:-UsePerfData"},
    {"pause-dropped", "a pause was dropped because the writer fell behind; use a longer interval"},
    {"no-wait-watcher", "waits that had not ended, and those after a notify or a signal, are missing: {}", Event::lock},
    {"unknown-thread-class", "locks are not recorded: this JDK's java.lang.Thread is not as expected", Event::lock},
    {"parking-taken",
     "another tool has taken over parking, so waits for the locks of java.util.concurrent may be missing; run without "
     "the other tool",
     Event::lock},
    {"no-monitor-events", "waits for monitors are not recorded: this JVM refuses their events", Event::lock},
    {"lock-dropped", "a wait for a lock was dropped because the writer fell behind; use a larger lock=", Event::lock},
    {"no-nativemem", "native memory is not sampled: {}", Event::nativemem},
    {"nativemem-dropped",
     "a native allocation was dropped because the writer fell behind; use a larger nativemem=", Event::nativemem},
    {"nativemem-untracked",
     "a native allocation is left out of the live ones because there is no memory to track it; use a larger nativemem=",
     Event::nativemem},
    {"unseen-free",
     "native memory was freed by a call that is not hooked, so some that is shown as live may have been freed",
     Event::nativemem},
    {"free-dropped",
     "a freed native allocation is shown as live because the writer fell behind; use a larger nativemem=",
     Event::nativemem},
    {"import-unwritable", "a library's calls of the allocator are not seen, because its import cannot be written",
     Event::nativemem},
    {"other-malloc", "a library's native memory is not sampled, because it is bound to another malloc",
     Event::nativemem},
    {"no-wall", "there are no wall-clock samples: {}; raise ulimit -u", Event::wall},
    {"wall-rounds-merged",
     "a round of wall-clock samples was merged into the next, to hold their cost to a tenth of a processor; use a "
     "longer interval for wall",
     Event::wall},
    {"no-blocked-frames",
     "a blocked thread's native frames are missing, because /proc/self/task/TID/syscall cannot be read; mount /proc, "
     "leave descriptors free, and run a java that has no setuid bit or file capabilities",
     Event::wall},
    {"wall-without-timer", "a running thread's wall-clock sample has no stack, for want of a timer; raise ulimit -i",
     Event::wall},
    {"period-lost", "an earlier period is missing or cut short, as its file could not be written"},
    {"out-of-memory",
     "the agent ran out of memory, so samples or names may be missing; give the process more, or raise ulimit -v"},
    {"fault-handler-replaced",
     "something installed a handler for SIGSEGV or SIGBUS without the C library, so samples read memory through the "
     "kernel and cost more; have it use sigaction"},
    {"no-free-signal",
     "something else took over the last free signal, and samples are missing from then on; run without the other "
     "profiler"},
    {"sample-dropped", "a sample was dropped because the writer fell behind; use a longer interval"},
    {"slow-walks",
     "a sample was merged into the next because walking took over half of the thread's time; use a longer interval or "
     "a smaller jstackdepth"},
    {"threads-on-timers",
     "a thread was sampled by a CPU timer, to leave the application its descriptors; raise ulimit -n"},
    {"threads-unsampled", "a thread could not be sampled, for want of a timer or a descriptor; raise ulimit -i and -n"},
    {"threads-uncounted",
     "a thread's perf events were not counted, to leave the application its descriptors; raise ulimit -n"},
    {"missed-by-ticks",
     "an interval of CPU time met no tick of the kernel and went to other samples, so shares within bursts of a few "
     "milliseconds may be off; allow perf_event_open and name event=cpu, or leave a processor idle"},
    {"no-stack-room",
     "a thread that started before profiling is not sampled, since its stack has no room for a signal; load the agent "
     "at launch"},
    {"no-kernel-ring", "a thread's samples lack kernel frames, as no more memory may be locked; raise ulimit -l"},
    {"log-line-dropped",
     "a log line was dropped because its output was too slow or full; give xlog= another output or select less"},
    {"signal-taken",
     "something took over the sampling signal without the C library, and got our signals for up to half a second; have "
     "it use sigaction, or install its handler before profiling starts"},
    {"deopt-method-unreadable", "a deoptimization was dropped because its method could not be read"},
    {"debug-info-off",
     "DebugNonSafepoints is off, so lines and inlined frames of compiled Java code are approximate; remove "
     "-XX:-DebugNonSafepoints"},
    {"compiled-before-attach",
     "code that was compiled before the first attach has coarser lines and inlined frames, as DebugNonSafepoints was "
     "off; launch with -XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints"},
    {"no-crash-hook", "cannot hook this JVM's error reporting, so a crash may give no report"},
    {"no-blob-hook", "{} are not captured: cannot hook the {}: {}"},
    {"no-invalidation-hook", "{}"},
    {"no-thread-layout", "{}"},
    {"lock-hook-failed", "{}", Event::lock},
    {"forgotten-frame", "a frame's name was forgotten too early and shows as [forgotten]; please report this"},
    {"no-trace", "no method is traced: {}"},
    {"trace-matches-nothing", "trace={} matched no method; {}"},
    {"trace-not-called",
     "trace={} matched, but no call ended; a call that began before the run is not traced, so name a method that it "
     "calls"},
    {"method-not-traced", "{} is not traced: {}"},
    {"too-many-traced", "a method is not traced, since a run traces at most {}; use a narrower pattern"},
    {"trace-recompiled",
     "the first trace by attach may have made this JVM compile its code anew, so the first calls were slower; profile "
     "again, or launch with trace"},
    {"trace-not-removed", "the traced methods could not be restored, and keep two calls that do nothing: {}"},
    {"no-span-samples", "spans are counted, but their waits are not sampled: {}"},
    {"no-wakers", "a span that waits for a pool, a queue or a future has no culprit: {}"},
    {"span-not-opened", "a span has no samples or labels, since {} were open; close each span, and nest fewer"},
    {"too-many-span-names",
     "a span or a label has no name, since there were over {}; put what varies into a label's value"},
    {"label-cut", "a label was cut to {} characters; use shorter values"},
    {"label-dropped", "a label was dropped, since a thread's labels may take {}; use fewer or shorter ones"},
    {"span-on-other-thread",
     "a span was closed or labelled twice or by another thread, which does not count; use it on the thread that began "
     "it, and hand work over with wrap"},
    {"span-dropped", "a span was dropped because the writer fell behind; use a longer interval"},
    {"no-holders", "the holders of locks are not sampled: {}", Event::holders},
    {"no-safepoint-delays", "the threads that delay safepoints are not sampled: {}", Event::safepoint},
    {"nativelock-dropped",
     "a wait for a native lock was dropped because the writer fell behind; use a larger nativelock=",
     Event::nativelock},

    // Symbols.
    {"symbol-error", "{}"},
    {"no-jvm-dwarf", "libjvm.so has no DWARF, so the JVM's frames lack lines and inlined functions; install {}"},
    {"no-kernel-symbol",
     "an address in the kernel has no symbol; run hotseam convert --finish under the kernel that was recorded, as a "
     "user who may read /proc/kallsyms"},
    {"no-symbol", "an address in {} has no symbol and shows as an offset"},
    {"no-debug-symbols",
     "an address in {} has no symbol and shows as an offset; install its debug symbols, or name their folder with "
     "--debug-dir"},

    // Inputs.
    {"damaged", "the recording is cut short or damaged at byte {} of {}; what follows was left out"},
    {"times-joined",
     "to save memory, equal samples within {} are joined. Totals are exact, but the timeline and the costs of storms "
     "are coarse; for a closer look, merge with --from and --to"},
    {"given-twice", "{} was given twice, and counts once"},
    {"same-file", "{} is the same file as {}, and counts once"},
    {"stacks-cut-short", "{} is cut short, so its last stacks are missing; copy it again"},
    {"jfr-cut-short", "the JDK could not read all of {} ({}), so its last events are missing; copy it again"},
    {"jfr-java-only",
     "JFR samples only a few threads at a time, and only in Java code, so GC, the JIT and native code are missing and "
     "the times are too low; go by the shares",
     Event::cpu},
    {"jfr-java-threads", "JFR's CPU timers sample only Java threads, so GC and the JIT are missing", Event::cpu},
    {"jfr-lost", "JFR lost a sample, so the CPU time is too low", Event::cpu},
    {"jfr-stack-depth", "for deeper stacks in JFR, launch with -XX:FlightRecorderOptions:stackdepth=2048"},
    {"jfr-period", "the JFR file does not have one period for its samples, so each is taken for {}; go by the shares",
     Event::cpu},
    {"jfr-counter-interval", "the JFR file does not say how many events make a sample, so each counts as one",
     Event::perf},
    {"jfr-not-scaled", "the JFR file lacks all or most of what is below {}, so the totals are too low"},
    {"jfr-traps-only", "JFR records traps, but not code that is invalidated", Event::deopt},
    {"jfr-spans", "the JFR file has only the calls above its threshold, and cannot tell why one was slow",
     Event::spans},
    {"jfr-left-out", "an event {} of the JFR file is in no view"},
    {"total-line", "skipped line {} of {}, which is the total of the others"},
    {"no-count", "skipped {} of {}: a stack must end in a count such as 12 or 0.5, and {}"},
    {"no-two-counts", "skipped {} of {}: a stack must end in two counts, as the others do, such as 12 or 0.5, and {}"},
    {"not-utf8", "{} is not in UTF-8, so names such as {} have lost letters; save it as UTF-8"},
    {"rounded", "the counts of {} were rounded to {}"},
    {"second-column", "{} has two counts on each line, and this shows the second; hotseam diff {} compares them"},
    {"maybe-second-column",
     "{} has two counts on each line, and this shows the second; hotseam diff {} compares them. If the first number "
     "is the end of a name, give --columns 1"},

    // Merging and narrowing.
    {"copy-left-out", "{} was left out, as it is a copy or an earlier dump of {} and would count twice"},
    {"inputs-unended", "{} had not ended: the run went on, the process was killed, or the rest could not be written"},
    {"input-crashed", "{} ends with a crash, by signal {}"},
    {"input-gave-up", "{} ends with a crash, by an error of the JVM's"},
    {"some-recorded", "only {} of the {} inputs recorded {}"},
    {"some-tracked-live", "only {} of the {} inputs with {} tracked what was freed"},
    {"some-captured-deopts", "only {} of the {} inputs captured deoptimizations", Event::deopt},
    {"mixed-intervals",
     "the inputs sampled {} at different intervals, so collapsed stacks have amounts, as with --total"},
    {"span-counts-estimated",
     "with a filter by thread or label, the counts and percentiles of spans are estimated from those that were kept"},
    {"before-filter", "before the filter, {}", Event::cpu},

    // What the samples show.
    {"cut-short",
     "the recording was cut short after {}: the process was killed, this is a copy of a run that went on, or the rest "
     "could not be written"},
    {"truncated-stacks",
     "{} of the stacks were too deep and lack their outermost frames ({} under [truncated]); raise jstackdepth to see "
     "them whole"},
    {"broken-stacks",
     "{} of the stacks could not be walked to their thread's first frame, so their callers' totals are too low; look "
     "for them at the root ({})"},
    {"low-coverage",
     "the samples cover only {} of the process's CPU time ({} of {}); the rest went where the clock does not reach, "
     "such as threads that end within one interval, or the kernel with alluser",
     Event::cpu},
    {"filter-leaves-nothing", "the filter leaves no samples of {}; {}"},
    {"patterns-leave-nothing",
     "the patterns leave no stack; a pattern must match a whole frame, with * for any text, and the stacks end "
     "in {}"},
    {"no-such-label", "no sample has the label {}; the labels are {}"},
    {"zero-counts", "every count in the collapsed stacks is 0"},
    {"no-cpu-samples", "the recording holds no samples; profile for longer, or with a shorter interval", Event::cpu},
    {"no-samples", "the recording holds no samples of {}; profile for longer, or with a {} interval"},
    {"no-samples-because", "the recording holds no samples of {}{}"},
    {"no-deopts",
     "deoptimizations were not captured, because of 'nodeopt' or because the agent could not; record again without "
     "that option, and mind the agent's warnings",
     Event::deopt},
    {"gc-without-phase", "{} of GC has no phase, because libjvm.so has no symbols; install this JDK's debug symbols"},
    {"vm-thread-without-symbols",
     "without symbols for libjvm.so, the VM thread's {} counts as the rest of the JVM, though it may be GC"},

    // Comparisons.
    {"counts-are-no-samples",
     "its counts do not look like numbers of samples, so nothing is tested against noise; give the count that one "
     "sample stands for with --sample-weight"},
    {"assumed-sample-weight",
     "the margins take {} for one independent sample; if the file counts something else, give --sample-weight"},
    {"counts-taken-alike", "a collapsed file has no interval, so a count is taken to mean the same in A and B"},
    {"one-side-collapsed",
     "a collapsed file does not say what it counts or how it was made; it is taken to have the recording's event, and "
     "stacks match only if it has the same native and inlined frames"},
    {"run-given-twice", "{} is a run that its side has already, so the margins are too narrow; give each run once"},
    {"jvms-differ", "the JVMs differ, so a function that was renamed or a line that moved shows as gone and new"},
    {"one-side-has-dwarf", "only {} has the DWARF of {}, so the inlined frames and lines there are left out"},
    {"one-side-has-kernel", "only {} has kernel frames; in {} the kernel's time counts for its callers, if at all"},
    {"one-side-has-symbols",
     "{} has the symbols of {} and {} lacks them, so its functions will seem to have come or gone; name a folder that "
     "has them with --debug-dir"},
    {"one-side-has-lines", "only {} has source lines, so lines are not compared"},
    {"sides-unlike",
     "{}% of {} is in functions that {} does not have; check that both are of the same program and spell their frames "
     "alike"},
});

}  // namespace hotseam::recording
