/**
 * Rows of one fragment in the order of their offsets: sorted in memory, staged as runs, and merged.
 */
@NullMarked
package io.lancebeam.evolve.internal.sort;

import org.jspecify.annotations.NullMarked;
