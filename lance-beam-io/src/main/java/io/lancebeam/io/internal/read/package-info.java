/** Reads a table as Beam rows. */
@NullMarked
package io.lancebeam.io.internal.read;

import org.jspecify.annotations.NullMarked;
