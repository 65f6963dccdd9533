"""From monthly news sentiment to inflation. Arrays here run over consecutive months, with NaN for what is unknown."""
