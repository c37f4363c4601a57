/**
 * Reads and writes Lance tables: start at {@link io.lancebeam.io.LanceIO}.
 *
 * @serial exclude
 */
@NullMarked
package io.lancebeam.io;

import org.jspecify.annotations.NullMarked;
