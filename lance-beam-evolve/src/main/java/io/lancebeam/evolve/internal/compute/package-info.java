/** Computes columns from a table's own rows, fragment by fragment and with no shuffle of rows. */
@NullMarked
package io.lancebeam.evolve.internal.compute;

import org.jspecify.annotations.NullMarked;
