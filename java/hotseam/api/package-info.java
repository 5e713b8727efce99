/**
 * Spans and labels for the hotseam profiler, and commands to it. It needs Java 8 or later, and no other library.
 *
 * <p>The agent finds this package by its name, so do not relocate it.
 */
package hotseam.api;
