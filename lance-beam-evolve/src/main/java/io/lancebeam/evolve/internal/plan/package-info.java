/** Checks each transform's settings against its table, and puts its stages together. */
@NullMarked
package io.lancebeam.evolve.internal.plan;

import org.jspecify.annotations.NullMarked;
