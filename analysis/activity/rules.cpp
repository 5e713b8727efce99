// The one table of rules, for JDK 8 to 25. The innermost frame with a rule decides, so a function belongs here only
// if all that it does, but for callees with rules of their own, is that phase. A helper that serves several phases
// has no rule, or one with a scope.
#include "analysis/activity/rules.hpp"

#include <array>

namespace hotseam::activity {
namespace {

using enum Collector;
using enum Phase;

constexpr Scope kInGc = kOutsideGc - 1;
constexpr Scope kAnywhere = kInGc | kOutsideGc;
constexpr Scope kUnlessNamed = kOutsideGc | within(other);
// A full collection marks the whole heap from inside its walk of the roots, and later walks them to adjust them.
constexpr Scope kInYoungPause = within(other) | within(evacuation);

constexpr Rule gc(Collector collector, Phase phase, std::string_view patterns, Scope scope = kAnywhere) {
  return {collector, Activity::gc, phase, scope, patterns};
}
constexpr Rule not_gc(Activity activity, std::string_view patterns, Scope scope) {
  return {any, activity, other, scope, patterns};
}

constexpr std::array kRules{
    not_gc(Activity::jit,
           "CompileBroker::compiler_thread_loop CompileBroker::invoke_compiler_on_method CompilerThread::thread_entry "
           "C2Compiler::compile_method Compiler::compile_method Compile::Compile Compilation::Compilation",
           kOutsideGc),
    // Work that borrows the collector's threads.
    not_gc(Activity::jvm,
           "VM_HeapDumper::work ParHeapInspectTask:: ParallelSPCleanupTask:: ParallelCleanupTask:: HeapInspection::",
           kAnywhere),

    // Any collector
    gc(any, other,
       "ConcurrentGCThread::run GCTaskThread::run GangWorker::loop WorkerThread::run VM_GenCollect "
       "VM_CollectForMetadataAllocation::doit VM_CGC_Operation::doit StringDedup::Processor:: StringDedupThread::",
       kUnlessNamed),
    gc(any, waiting,
       "TaskTerminator::offer_termination ParallelTaskTerminator::offer_termination SpinPause SpinYield:: "
       "os::naked_yield os::naked_short_ os::sleep PosixSemaphore:: Monitor::wait Monitor::notify "
       "Mutex::lock_contended Monitor::ILock PlatformMonitor::wait os::PlatformMonitor::wait "
       "WorkGangBarrierSync::enter WorkerThreadsBarrierSync::enter SuspendibleThreadSet::yield GCTaskManager::get_task "
       "GCTaskManager::note_completion GCTaskManager::execute_and_wait VMThread::wait_until_executed VMThread::execute "
       "WorkerTaskDispatcher::coordinator_distribute_task",
       kInGc),
    gc(any, root_scan,
       "Threads::oops_do Threads::possibly_parallel_oops_do JavaThread::oops_do Thread::oops_do "
       "ClassLoaderDataGraph::roots_cld_do ClassLoaderDataGraph::cld_do GenCollectedHeap::process_roots "
       "SerialHeap::process_roots ScavengableNMethods::nmethods_do CodeCache::scavenge_root_nmethods_do "
       "SystemDictionary::oops_do SystemDictionary::roots_oops_do StringTable::possibly_parallel_oops_do",
       kInYoungPause),
    gc(any, reference_processing,
       "ReferenceProcessor::process_ ReferenceProcessor::enqueue_discovered ReferenceProcessor::preclean_ RefProcPhase "
       "RefProcSoftWeakFinalPhaseTask:: RefProcKeepAliveFinalPhaseTask:: RefProcPhantomPhaseTask:: "
       "RefProcEnqueueTask::",
       kInGc),
    gc(any, reference_processing, "WeakProcessor:: JNIHandles::weak_oops_do StringTable::unlink",
       kInGc & ~within(reference_update)),
    gc(any, unloading,
       "SystemDictionary::do_unloading ClassLoaderDataGraph::do_unloading ClassLoaderDataGraph::purge "
       "CodeCache::do_unloading Klass::clean_weak_klass_links ClassUnloadingContext:: CodeCacheUnloadingTask:: "
       "KlassCleaningTask:: SymbolTable::unlink",
       kInGc),
    gc(any, setup_cleanup,
       "CollectedHeap::ensure_parsability PreservedMarks::restore PreservedMarksSet::restore "
       "RestorePreservedMarksTask:: CodeCache::gc_prologue CodeCache::gc_epilogue BiasedLocking::preserve_marks "
       "BiasedLocking::restore_marks ClassLoaderDataGraph::clear_claimed_marks",
       kInGc),
    gc(any, heap_resizing, "os::commit_memory os::uncommit_memory os::pretouch_memory", kInGc),
    gc(any, heuristics, "MemoryService::track_memory_usage MemoryService::gc_ GCMemoryManager::gc_", kInGc),
    gc(any, barriers, "BarrierSetNMethod::nmethod_stub_entry_barrier", kOutsideGc),

    // Serial. Its mark-compact is also the full collection of CMS, of G1 in JDK 8, and of Parallel without ParallelOld.
    gc(serial, other,
       "VM_Serial DefNewGeneration::collect TenuredGeneration::collect GenMarkSweep::invoke_at_safepoint"),
    gc(serial, evacuation,
       "DefNewGeneration::copy_to_survivor_space DefNewGeneration::FastEvacuateFollowersClosure:: "
       "FastEvacuateFollowersClosure:: SerialHeap::scan_evacuated_objs ContiguousSpace::oop_since_save_marks_iterate "
       "GenCollectedHeap::oop_since_save_marks_iterate DefNewGeneration::handle_promotion_failure Generation::promote "
       "TenuredGeneration::promote"),
    gc(serial, remembered_set_scan,
       "CardTableRS::younger_refs_in_space_iterate CardTableRS::non_clean_card_iterate "
       "CardTableRS::scan_old_to_young_refs CardGeneration::younger_refs_iterate "
       "OneContigSpaceCardGeneration::younger_refs_iterate TenuredGeneration::younger_refs_iterate "
       "ClearNoncleanCardWrapper::"),
    gc(any, card_update,
       "CardTableRS::inline_write_ref_field_gc CardTableRS::write_ref_field_gc CardTableRS::clear_into_younger "
       "CardTableRS::invalidate_or_clear CardTableRS::maintain_old_to_young_invariant "
       "PSCardTable::inline_write_ref_field_gc",
       kInGc),
    gc(any, marking,
       "GenMarkSweep::mark_sweep_phase1 SerialFullGC::phase1_mark MarkSweep::follow_ SerialFullGC::follow_ "
       "MarkSweep::FollowStackClosure:: PSMarkSweep::mark_sweep_phase1"),
    gc(any, reference_update,
       "GenMarkSweep::mark_sweep_phase3 PSMarkSweep::mark_sweep_phase3 Generation::adjust_pointers "
       "CompactibleSpace::adjust_pointers ContiguousSpace::adjust_pointers Compacter::phase3_adjust_pointers "
       "*<AdjustPointerClosure AdjustWeakRootClosure:: AdjustPointerClosure:: SerialFullGC::adjust_"),
    // Without DWARF, the three walks of the heap that follow marking are all inlined into invoke_at_safepoint.
    gc(any, compaction,
       "GenMarkSweep::mark_sweep_phase2 GenMarkSweep::mark_sweep_phase4 PSMarkSweep::mark_sweep_phase2 "
       "PSMarkSweep::mark_sweep_phase4 GenCollectedHeap::prepare_for_compaction Generation::compact "
       "CompactibleSpace::compact ContiguousSpace::compact SerialFullGC::invoke_at_safepoint"),
    gc(any, setup_cleanup,
       "GenCollectedHeap::gc_prologue GenCollectedHeap::gc_epilogue SerialHeap::gc_prologue SerialHeap::gc_epilogue "
       "DefNewGeneration::remove_forwarding_pointers MarkSweep::restore_marks SerialFullGC::restore_marks"),

    // Parallel
    gc(parallel, other, "VM_Parallel PSScavenge::invoke PSParallelCompact::invoke"),
    gc(parallel, evacuation,
       "PSPromotionManager::drain_stacks PSPromotionManager::copy_ PSPromotionManager::process_ "
       "PSPromotionManager::oop_promotion_failed StealTask::do_it ScavengeRootsTask::work "
       "PSEvacuateFollowersClosure::"),
    gc(parallel, remembered_set_scan,
       "PSCardTable::scavenge_contents_parallel CardTableExtension::scavenge_contents_parallel OldToYoungRootsTask::"),
    gc(parallel, root_scan,
       "ScavengeRootsTask::do_it ThreadRootsTask:: scavenge_roots_work PSThreadRootsTaskClosure::"),
    gc(parallel, marking,
       "PSParallelCompact::marking_phase MarkFromRootsTask:: ThreadRootsMarkingTask:: StealMarkingTask:: "
       "steal_marking_work mark_from_roots_work ParCompactionManager::follow_marking_stacks"),
    gc(parallel, reference_update,
       "PSParallelCompact::adjust_ PSAdjustTask:: UpdateDensePrefixTask:: *<PCAdjustPointerClosure "
       "PSParallelCompact::update_and_deadwood_in_dense_prefix ParCompactionManager::update_contents "
       "ParallelCompactData::calc_new_pointer InstanceKlass::oop_update_pointers ObjArrayKlass::oop_update_pointers "
       "InstanceKlass::oop_pc_update_pointers ObjArrayKlass::oop_pc_update_pointers"),
    gc(parallel, compaction,
       "PSParallelCompact::summary_phase PSParallelCompact::compact PSParallelCompact::fill_ "
       "PSParallelCompact::forward_to_new_addr StealRegionCompactionTask:: DrainStacksCompactionTask:: "
       "CompactionWithStealingTask:: UpdateDensePrefixAndCompactionTask:: FillDensePrefixAndCompactionTask:: "
       "compaction_with_stealing_work ParCompactionManager::drain_region_stacks"),
    gc(parallel, setup_cleanup,
       "PSParallelCompact::pre_compact PSParallelCompact::post_compact PSPromotionManager::pre_scavenge "
       "PSPromotionManager::post_scavenge PSScavenge::clean_up_failed_promotion"),
    gc(parallel, heap_resizing, "ParallelScavengeHeap::resize_ PSYoungGen::resize PSOldGen::resize", kInGc),
    gc(parallel, heuristics, "PSAdaptiveSizePolicy:: PSGCAdaptivePolicyCounters::", kInGc),

    // CMS and ParNew
    gc(cms, other, "VM_CMS_ ConcurrentMarkSweepThread::run ParNewGeneration::collect ParNewGenTask::"),
    gc(cms, evacuation,
       "ParEvacuateFollowersClosure:: ParNewGeneration::copy_to_survivor_space ParScanThreadState::trim_queues"),
    gc(cms, remembered_set_scan, "ConcurrentMarkSweepGeneration::younger_refs_iterate"),
    gc(cms, marking,
       "CMSCollector::markFromRoots CMSCollector::checkpointRoots CMSCollector::preclean "
       "CMSCollector::abortable_preclean CMSConcMarkingTask:: CMSParRemarkTask:: CMSParInitialMarkTask::"),
    gc(cms, setup_cleanup, "CMSCollector::sweep CMSCollector::reset"),

    // G1
    gc(g1, other, "VM_G1 G1CollectedHeap::do_collection G1YoungCollector::collect G1FullCollector::collect"),
    gc(g1, evacuation,
       "G1ParScanThreadState::trim_queue G1ParScanThreadState::steal_and_trim_queue "
       "G1ParScanThreadState::copy_to_survivor_space G1ParScanThreadState::do_copy_to_survivor_space "
       "G1ParEvacuateFollowersClosure:: G1EvacuateRegionsBaseTask::evacuate_live_objects"),
    gc(g1, remembered_set_scan,
       "G1RemSet::scan_heap_roots G1RemSet::merge_heap_roots G1RemSet::scan_rem_set G1RemSet::scanRS "
       "G1RemSet::oops_into_collection_set_do G1RemSet::scan_collection_set_ G1MergeHeapRootsTask:: "
       "G1RootProcessor::scan_remembered_sets"),
    gc(g1, card_update,
       "G1RemSet::refine_card G1RemSet::update_rem_set G1RemSet::updateRS G1CollectedHeap::iterate_dirty_card_closure "
       "G1DirtyCardQueueSet::refine_ G1DirtyCardQueueSet::handle_completed_buffer DirtyCardQueueSet::apply_closure "
       "DirtyCardQueueSet::mut_process_buffer DirtyCardQueueSet::refine_ G1ConcurrentRefine::do_refinement_step "
       "G1ConcurrentRefine::try_refinement_step G1RedirtyLoggedCardsTask:: "
       "G1PostEvacuateCollectionSetCleanupTask2::RedirtyLoggedCardsTask:: G1RemSetScanState::G1ClearCardTableTask:: "
       "G1ParCleanupCTTask:: G1RebuildRemSetTask:: ParRebuildRSTask:: G1RebuildRSAndScrubTask:: G1ParScrubRemSetTask:: "
       "G1ParScanThreadState::enqueue_card_if_tracked G1ParScanThreadState::write_ref_field_post"),
    gc(g1, marking,
       "G1CMTask::do_marking_step CMTask::do_marking_step G1CMConcurrentMarkingTask:: CMConcurrentMarkingTask:: "
       "G1CMRootRegionScanTask:: CMRootRegionScanTask:: G1CMRemarkTask:: CMRemarkTask:: G1ParFinalCountTask:: "
       "G1FullGCMarkTask:: G1FullGCMarker::complete_marking G1FullGCMarker::follow_marking_stacks "
       "G1FullGCMarker::drain_stack G1FullCollector::phase1_ G1MarkSweep::mark_sweep_phase1"),
    gc(g1, reference_update, "G1FullGCAdjustTask:: G1FullCollector::phase3_ G1MarkSweep::mark_sweep_phase3"),
    gc(g1, compaction,
       "G1FullGCPrepareTask:: G1FullGCCompactTask:: G1FullCollector::phase2 G1FullCollector::phase4_ "
       "G1MarkSweep::mark_sweep_phase2 G1MarkSweep::mark_sweep_phase4 G1MarkSweep::prepare_compaction "
       "G1SpaceCompactClosure::"),
    gc(g1, root_scan, "G1RootProcessor::evacuate_roots"),
    gc(g1, reference_processing,
       "G1CollectedHeap::process_discovered_references G1YoungCollector::process_discovered_references "
       "G1STWRefProcProxyTask:: G1STWRefProcTaskProxy:: G1ParPreserveCMReferentsTask:: G1CMRefProcProxyTask:: "
       "G1FullGCRefProcProxyTask::"),
    gc(g1, unloading, "G1ParallelCleaningTask:: G1StringSymbolTableUnlinkTask:: G1StringAndSymbolCleaningTask::"),
    gc(g1, setup_cleanup,
       "G1CollectedHeap::pre_evacuate_collection_set G1CollectedHeap::post_evacuate_ "
       "G1YoungCollector::pre_evacuate_collection_set G1YoungCollector::post_evacuate_ G1PrepareEvacuationTask:: "
       "G1PreEvacuateCollectionSetBatchTask:: G1PostEvacuateCollectionSetCleanupTask G1FreeCollectionSetTask:: "
       "G1CollectedHeap::free_collection_set G1ParRemoveSelfForwardPtrsTask:: G1ClearBitMapTask:: "
       "G1ConcurrentMark::cleanup ConcurrentMark::cleanup ConcurrentMark::clearNextBitmap G1ParNoteEndTask:: "
       "G1FullCollector::prepare_collection G1FullCollector::complete_collection G1FullGCResetMetadataTask:: "
       "G1PreConcurrentStartTask:: G1ReclaimEmptyRegionsTask:: G1RebuildFreeListTask:: G1RemoveSelfForwardsTask:: "
       "ConcurrentMark::abort G1ConcurrentMark::concurrent_cycle_abort G1CollectedHeap::gc_prologue "
       "G1CollectedHeap::gc_epilogue G1CollectedHeap::rebuild_region_sets G1CollectedHeap::tear_down_region_sets "
       "G1ParScanThreadStateSet::state_for_worker G1MonotonicArenaFreeMemoryTask::"),
    gc(g1, heap_resizing, "G1CollectedHeap::shrink G1CollectedHeap::expand G1UncommitRegionTask::", kInGc),
    gc(g1, heuristics,
       "G1ConcurrentRefine::adjust_ G1RemSetSamplingTask:: G1PeriodicGCTask:: G1BuildCandidateRegionsTask:: "
       "ConcurrentG1RefineThread::sample_young_list_rs_lengths G1Policy::record_ G1CollectorPolicy::record_",
       kInGc),
    gc(g1, barriers, "G1BarrierSetRuntime::write_ SharedRuntime::g1_wb_ g1_pre_barrier_slow g1_post_barrier_slow",
       kOutsideGc),

    // ZGC. JDK 21 has the generational one as Z, and the older one as X.
    gc(z, other, "VM_Z VM_X ZDriver::run XDriver::run"),
    gc(generational_z, other, "ZDriverMinor::run ZDriverMajor::run"),
    gc(z, evacuation, "ZRelocateTask:: XRelocateTask:: ZRelocate::work"),
    gc(z, marking,
       "ZMarkTask:: XMarkTask:: ZMark::follow_work ZMark::drain ZMark::work XMark::work ZMark::flush ZMark::try_flush "
       "ZRememberedScanMarkFollowTask::"),
    gc(generational_z, remembered_set_scan, "ZRemembered::scan_page ZRemembered::scan_forwarding"),
    gc(generational_z, card_update,
       "ZRelocateAddRemsetForFlipPromoted:: *>::update_remset_ ZStoreBarrierBuffer::flush "
       "ZStoreBarrierBuffer::on_new_phase"),
    gc(generational_z, reference_update, "ZRemapYoungRootsTask::"),
    // Marking also heals each reference that the last cycle left stale, by looking its object up.
    gc(z, reference_update,
       "ZRelocate::relocate_object ZRelocate::forward_object XRelocate::forward_object ZHeap::remap_object "
       "ZHeap::forward_object ZPage::forward_object",
       within(marking) | within(remembered_set_scan)),
    gc(z, root_scan,
       "ZMarkRootsTask:: XMarkRootsTask:: ZMarkYoungRootsTask:: ZMarkOldRootsTask:: ZRelocateRootsTask:: "
       "ZStackWatermark::process ZStackWatermark::start_processing_impl XStackWatermark::process "
       "XStackWatermark::start_processing_impl"),
    gc(z, reference_processing,
       "ZReferenceProcessorTask:: ZReferenceProcessor::work XReferenceProcessor::work XReferenceProcessorTask:: "
       "ZProcessWeakRootsTask:: XProcessWeakRootsTask:: ZProcessConcurrentWeakRootsTask::"),
    gc(z, unloading,
       "ZUnload:: XUnload:: ZNMethodUnlinkTask:: XNMethodUnlinkTask:: ZNMethodPurgeTask:: ZNMethodUnlinkClosure:: "
       "XNMethodUnlinkClosure::"),
    gc(z, setup_cleanup,
       "ZRelocationSetInstallTask:: XRelocationSetInstallTask:: ZHeap::select_relocation_set "
       "ZHeap::prepare_relocation_set XHeap::select_relocation_set ZGeneration::select_relocation_set "
       "ZHeap::reset_relocation_set XHeap::reset_relocation_set ZGeneration::reset_relocation_set ZFlipAgePagesTask:: "
       "ZPromoteBarrierTask::"),
    gc(z, heap_resizing, "ZUncommitter::run XUncommitter::run ZUnmapper::run XUnmapper::run"),
    gc(z, heuristics,
       "ZDirector::run XDirector::run ZStat::run XStat::run ZStatPhaseCollection::register_ "
       "ZStatPhaseGeneration::register_ ZStatPhasePause::register_ ZStatPhaseConcurrent::register_"),
    gc(z, barriers, "ZBarrierSetRuntime:: XBarrierSetRuntime::", kOutsideGc),

    // Shenandoah
    gc(shenandoah, other, "VM_Shenandoah ShenandoahControlThread::run_service"),
    gc(generational_shenandoah, other, "ShenandoahGenerationalControlThread::run_service"),
    gc(shenandoah, evacuation,
       "ShenandoahEvacuationTask:: ShenandoahHeap::evacuate_object ShenandoahHeap::try_evacuate_object"),
    gc(generational_shenandoah, evacuation,
       "ShenandoahGenerationalEvacuationTask:: ShenandoahGenerationalHeap::evacuate_object "
       "ShenandoahGenerationalHeap::try_evacuate_object"),
    gc(shenandoah, marking,
       "ShenandoahConcurrentMarkingTask ShenandoahFinalMarkingTask ShenandoahSTWMarkTask:: ShenandoahMark::mark_loop "
       "ShenandoahFullGC::phase1_"),
    gc(generational_shenandoah, remembered_set_scan,
       "ShenandoahScanRememberedTask:: ShenandoahGeneration::scan_remembered_set"),
    gc(generational_shenandoah, card_update,
       "ShenandoahScanRemembered::mark_card_as_ ShenandoahScanRemembered::mark_range_as_ "
       "ShenandoahDirectCardMarkRememberedSet::mark_ ShenandoahOldGeneration::mark_card_as_dirty "
       "ShenandoahDirectCardMarkRememberedSet::merge_write_table "
       "ShenandoahDirectCardMarkRememberedSet::swap_card_tables ShenandoahReconstructRememberedSetTask:: "
       "ShenandoahMergeWriteTable:: ShenandoahOldGeneration::clear_cards_for ShenandoahDirtyRememberedSetClosure:: "
       "*<ShenandoahDirtyRememberedSetClosure"),
    gc(shenandoah, reference_update,
       "ShenandoahUpdateHeapRefsTask ShenandoahUpdateRootsTask:: ShenandoahUpdateThreadClosure:: "
       "ShenandoahAdjustPointersTask:: ShenandoahAdjustRootPointersTask:: ShenandoahFullGC::phase3_"),
    gc(generational_shenandoah, reference_update, "ShenandoahGenerationalUpdateHeapRefsTask"),
    gc(shenandoah, compaction,
       "ShenandoahPrepareForCompactionTask:: ShenandoahCompactObjectsTask:: ShenandoahFullGC::phase2_ "
       "ShenandoahFullGC::phase4_"),
    gc(shenandoah, root_scan,
       "ShenandoahMarkConcurrentRootsTask ShenandoahConcurrentRootsEvacUpdateTask:: "
       "ShenandoahConcurrentEvacUpdateThreadTask:: ShenandoahStackWatermark::process "
       "ShenandoahStackWatermark::start_processing_impl"),
    gc(shenandoah, reference_processing,
       "ShenandoahReferenceProcessorTask:: ShenandoahConcurrentWeakRootsEvacUpdateTask:: "
       "ShenandoahParallelWeakRootsCleaningTask"),
    gc(shenandoah, unloading,
       "ShenandoahUnload:: ShenandoahUnlinkTask:: ShenandoahNMethodPurgeTask:: ShenandoahClassUnloadingTask:: "
       "ShenandoahCodeRoots::unlink ShenandoahNMethodUnlinkClosure::"),
    gc(shenandoah, setup_cleanup,
       "ShenandoahResetBitmapTask:: ShenandoahMCResetCompleteBitmapTask:: ShenandoahHeap::prepare_gc "
       "ShenandoahGeneration::prepare_ ShenandoahHeap::prepare_regions_and_collection_set ShenandoahFreeSet::recycle_ "
       "ShenandoahFreeSet::rebuild ShenandoahHeap::rebuild_free_set ShenandoahConcurrentCoalesceAndFillTask:: "
       "ShenandoahGlobalCoalesceAndFill:: ShenandoahHeapRegion::oop_coalesce_and_fill "
       "ShenandoahGenerationalHeap::coalesce_and_fill_ ShenandoahConcurrentGC::entry_reset "
       "ShenandoahConcurrentGC::entry_cleanup_ ShenandoahMarkingContext::clear_bitmap"),
    gc(shenandoah, heap_resizing, "ShenandoahHeap::op_uncommit ShenandoahUncommitThread::uncommit"),
    gc(shenandoah, heuristics,
       "*Heuristics::should_start_gc ShenandoahRegulatorThread::run_service ShenandoahPhaseTimings::flush_"),
    gc(shenandoah, waiting, "ShenandoahPacer::pace_for_alloc"),
    gc(shenandoah, barriers, "ShenandoahRuntime:: shenandoah_pre_barrier_slow shenandoah_load_reference_barrier",
       kOutsideGc),
};

constexpr std::array<ThreadRule, 28> kThreadRules{{
    {"C1 CompilerThre", Activity::jit, any},
    {"C2 CompilerThre", Activity::jit, any},
    {"JVMCI CompilerT", Activity::jit, any},
    {"JVMCI-native Co", Activity::jit, any},
    {"GC Thread#", Activity::gc, any},
    {"Gang worker#", Activity::gc, any},
    {"GC task thread#", Activity::gc, parallel},
    {"ParGC Thread#", Activity::gc, parallel},
    {"CMS Main Thread", Activity::gc, cms},
    {"CMS Thread#", Activity::gc, cms},
    {"Concurrent Mark", Activity::gc, cms},
    {"G1 Conc", Activity::gc, g1},
    {"G1 Main ", Activity::gc, g1},
    {"G1 Marker#", Activity::gc, g1},
    {"G1 Refine#", Activity::gc, g1},
    {"G1 Service", Activity::gc, g1},
    {"G1 Young RemSet", Activity::gc, g1},
    {"ZWorker#", Activity::gc, z},
    {"XWorker#", Activity::gc, z},
    {"ZWorkerYoung#", Activity::gc, generational_z},
    {"ZWorkerOld#", Activity::gc, generational_z},
    {"ZDriver", Activity::gc, z},
    {"XDriver", Activity::gc, z},
    {"ZDirector", Activity::gc, z},
    {"XDirector", Activity::gc, z},
    {"Shenandoah GC T", Activity::gc, shenandoah},
    {"Shenandoah Cont", Activity::gc, shenandoah},
    {"Shenandoah Regu", Activity::gc, generational_shenandoah},
}};

}  // namespace

std::span<const Rule> rules() {
  return kRules;
}

std::span<const ThreadRule> thread_rules() {
  return kThreadRules;
}

}  // namespace hotseam::activity
