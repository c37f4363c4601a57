/**
 * Joins a table's rows with a source's by key, in packed chunks: by hash buckets, by broadcast, or
 * by lookup.
 */
@NullMarked
package io.lancebeam.evolve.internal.join;

import org.jspecify.annotations.NullMarked;
