/**
 * Adds, updates, upserts, computes and alters the columns of Lance tables: start at {@link
 * io.lancebeam.evolve.LanceEvolve}.
 */
@NullMarked
package io.lancebeam.evolve;

import org.jspecify.annotations.NullMarked;
