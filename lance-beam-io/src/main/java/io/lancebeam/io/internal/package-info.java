/** What every internal package shares: errors and limits. Nothing under {@code internal} is API. */
@NullMarked
package io.lancebeam.io.internal;

import org.jspecify.annotations.NullMarked;
