/** Offers the transforms to other SDKs, as schema transforms. */
@NullMarked
package io.lancebeam.maintain.internal.provider;

import org.jspecify.annotations.NullMarked;
