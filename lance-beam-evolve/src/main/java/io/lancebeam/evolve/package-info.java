/**
 * Adds, updates, upserts, computes and alters the columns of Lance tables: start at {@link
 * io.lancebeam.evolve.LanceEvolve}.
 *
 * @serial exclude
 */
@NullMarked
package io.lancebeam.evolve;

import org.jspecify.annotations.NullMarked;
