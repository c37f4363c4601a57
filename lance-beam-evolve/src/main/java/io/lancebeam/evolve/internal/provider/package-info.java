/** Offers add, update and upsert to Beam YAML and Python, as schema transforms. */
@NullMarked
package io.lancebeam.evolve.internal.provider;

import org.jspecify.annotations.NullMarked;
