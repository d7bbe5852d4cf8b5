<?php
// Prints where WordPress has each product and category, by id.
require 'wp-load.php';
$found = [];
foreach ($wpdb->get_col("SELECT ID FROM wp_posts WHERE post_type = 'product'") as $id) {
    $found['products'][$id] = get_permalink($id);
}
foreach (get_terms(['taxonomy' => 'product_cat', 'hide_empty' => false]) as $term) {
    $found['categories'][$term->term_id] = get_term_link($term);
}
echo json_encode($found);
