/** Writes one dense column file for a fragment, and remembers finished fragments in checkpoints. */
@NullMarked
package io.lancebeam.evolve.internal.write;

import org.jspecify.annotations.NullMarked;
