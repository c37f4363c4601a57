/** Brings each fragment's values together, in packed chunks, and hands them to its writer. */
@NullMarked
package io.lancebeam.evolve.internal.group;

import org.jspecify.annotations.NullMarked;
