<?php
// WooCommerce's own templates draw the products and the categories.
echo 'Another page';
