<?php
// Sets options and tax rates, in place of the ones before.
require 'wp-load.php';
$setup = json_decode(stream_get_contents(STDIN), true);

foreach ($setup['options'] as $name => $value) {
    update_option($name, $value);
}
foreach ($wpdb->get_col("SELECT tax_rate_id FROM wp_woocommerce_tax_rates") as $id) {
    WC_Tax::_delete_tax_rate($id);
}
foreach ($setup['rates'] as $rate) {
    $row = [];
    foreach (['country', 'state', 'priority', 'compound', 'class'] as $name) {
        $row["tax_rate_$name"] = $rate[$name] ?? ($name === 'priority' ? 1 : '');
    }
    $id = WC_Tax::_insert_tax_rate($row + ['tax_rate' => $rate['rate'], 'tax_rate_name' => 'Tax']);
    WC_Tax::_update_tax_rate_postcodes($id, $rate['postcodes'] ?? []);
    WC_Tax::_update_tax_rate_cities($id, $rate['cities'] ?? []);
}
$wpdb->query("DELETE FROM wp_options WHERE option_name LIKE '\_transient\_%wc\_var\_prices%'");
delete_option('rewrite_rules');
