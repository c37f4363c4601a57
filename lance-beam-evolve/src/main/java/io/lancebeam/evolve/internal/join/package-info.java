/**
 * Joins a table's rows with a source's by key, in packed chunks: by hash buckets, or by broadcast.
 */
@NullMarked
package io.lancebeam.evolve.internal.join;

import org.jspecify.annotations.NullMarked;
