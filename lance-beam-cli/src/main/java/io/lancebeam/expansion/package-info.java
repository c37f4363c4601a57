/** Serves the schema transforms to other SDKs. */
@NullMarked
package io.lancebeam.expansion;

import org.jspecify.annotations.NullMarked;
