/** Column types, their text form, and how they map to Arrow and Beam. */
@NullMarked
package io.lancebeam.io.internal.types;

import org.jspecify.annotations.NullMarked;
