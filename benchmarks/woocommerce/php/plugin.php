<?php
// The store calls nobody, itself included, and sends no mail.
add_filter('pre_http_request', fn() => new WP_Error('closed', 'No calls are made.'));
add_filter('pre_wp_mail', '__return_false');
add_filter('action_scheduler_allow_async_request_runner', '__return_false');

add_action('after_setup_theme', fn() => add_theme_support('woocommerce'));
add_filter('woocommerce_store_api_disable_nonce_check', '__return_true');
add_filter('loop_shop_per_page', fn() => 500);
add_filter('woocommerce_ajax_variation_threshold', fn() => 500);
add_filter('woocommerce_product_related_posts_query', fn($query) => ['limits' => 'LIMIT 0'] + $query);

// What membership, wholesale and catalogue plugins do. The API's keys count as logged in.
add_shortcode('kundklubb', fn($_, $text) => is_user_logged_in() ? $text : '');
add_action('pre_get_posts', function ($query) {
    if (!is_user_logged_in() && ($query->get('post_type') === 'product' || $query->is_tax())) {
        $query->set('meta_query', [['key' => 'trade_only', 'compare' => 'NOT EXISTS']]);
    }
});
add_filter(
    'woocommerce_is_purchasable',
    fn($is, $product) => $is && !$product->get_meta('ask_for_a_quote'),
    10,
    2
);
