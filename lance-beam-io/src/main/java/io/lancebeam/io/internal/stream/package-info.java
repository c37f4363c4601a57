/** Commits an unbounded input in batches, each exactly once. */
@NullMarked
package io.lancebeam.io.internal.stream;

import org.jspecify.annotations.NullMarked;
