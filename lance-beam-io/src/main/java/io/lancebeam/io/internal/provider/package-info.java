/** Offers the transforms to Beam YAML and Python, as schema transforms over the public builders. */
@NullMarked
package io.lancebeam.io.internal.provider;

import org.jspecify.annotations.NullMarked;
