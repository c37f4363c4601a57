/**
 * Small programs, one pipeline for each commit. Each takes a new folder, and then any Beam flags.
 */
@NullMarked
package io.lancebeam.examples;

import org.jspecify.annotations.NullMarked;
